// The newer hip-tests configuration: YAML that maps groups to cases, each with the places where it is
// disabled.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "skiplists/import/draft.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace wavecheck {
namespace {

std::string without_document_marker(const ForeignFile& file) {
  std::string text;
  for (const std::string_view line : file.lines) text.append(trim(line) == "---" ? "" : line).append("\n");
  return text;
}

/// What must precede the file for its aliases to resolve: definitions.yaml, else empty stand-ins.
std::string definitions_for(const ForeignFile& file, Draft& draft) {
  const fs::path folder = fs::absolute(file.path).parent_path();
  for (const fs::path& candidate : {folder / "definitions.yaml", folder.parent_path() / "definitions.yaml"}) {
    if (fs::is_regular_file(candidate) && !fs::equivalent(candidate, file.path))
      return without_document_marker(ForeignFile(candidate));
  }
  static const RE2 alias(R"(:\s+\*(\w+))");
  std::set<std::string> names;
  re2::StringPiece rest(file.text);
  for (std::string name; RE2::FindAndConsume(&rest, alias, &name);) names.insert(name);
  std::string text;
  for (const std::string& name : names) {
    if (!contains(file.text, "&" + name)) text += fmt::format("_{0}: &{0} {{}}\n", name);
  }
  if (!text.empty())
    draft.lose(file.at(0),
               "definitions.yaml is not beside or above it, so its aliases are taken to disable nothing");
  return text;
}

std::vector<std::string> disabled_archs(const YamlNode& places, const Location& where, Draft& draft) {
  std::vector<std::string> archs;
  bool other_system = false;
  for (const YamlNode& item : places.one_or_many()) {
    const std::string place = item.word();
    if (place == "amd_linux" || place == "nvidia_linux") {
      archs.emplace_back(place == "amd_linux" ? "rocm" : "cuda");
    } else if (place.ends_with("_windows") || place.ends_with("_wsl")) {
      other_system = true;
    } else if (find_arch(place) != nullptr) {
      archs.push_back(place);
    } else {
      draft.lose_unknown_arch(where, place);
    }
  }
  if (other_system) draft.lose(where, kOtherSystemLoss);
  return archs;
}

void read_hip_test_groups(const YamlNode& root, int offset, const ForeignFile& file, Draft& draft) {
  for (const auto& [group, cases] : root.entries()) {
    if (group.location().line <= offset || !cases.is_map()) continue;
    for (const auto& [name, settings] : cases.entries()) {
      const auto places = settings.is_map() ? settings.find("disabled") : std::nullopt;
      if (!places || places->is_null()) continue;
      const int name_line = name.location().line - offset;
      int line = std::max(places->location().line - offset, name_line);
      while (line > name_line && !contains(file.lines.at(line - 1), "disabled")) --line;
      DraftRule rule{draft.exact(name.text()), disabled_archs(*places, file.at(line), draft),
                     file.comment_above(line)};
      if (rule.reason.empty()) rule.reason = file.comment_above(name_line);
      // The setting covers each instance of a template case, which Catch2 names "Name - type".
      rule.tests.globs.push_back(draft.glob(name.text() + " - *").globs.front());
      if (!rule.archs.empty()) draft.add(std::move(rule));
    }
  }
}

}  // namespace

void read_hip_tests_yaml(const ForeignFile& file, Draft& draft) {
  const std::string definitions = definitions_for(file, draft);
  const int offset = static_cast<int>(std::ranges::count(definitions, '\n'));
  try {
    read_hip_test_groups(YamlNode::parse(definitions + without_document_marker(file), file.path), offset,
                         file, draft);
  } catch (const InputError& error) {
    const int line = error.location().line;
    throw InputError(line > offset ? file.at(line - offset) : Location{"definitions.yaml", line},
                     error.cause());
  }
}

}  // namespace wavecheck
