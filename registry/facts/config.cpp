#include "registry/facts/config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "support/digest.hpp"
#include "support/embedded_file.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace wavecheck {
std::span<const EmbeddedFile> lint_defaults();
}

namespace wavecheck::lint {
namespace {

struct ListKey {
  std::string_view name;
  Patterns Config::* list;
};

constexpr ListKey kListKeys[] = {
    {"exclude", &Config::exclude},
    {"source_roots", &Config::source_roots},
    {"registered", &Config::registered},
    {"test_files", &Config::test_files},
    {"amd_tests", &Config::amd_tests},
    {"manual_tests", &Config::manual_tests},
    {"entry_points", &Config::entry_points},
    {"plugins", &Config::plugins},
    {"workflows", &Config::workflows},
    {"cuda_only_packages", &Config::cuda_only_packages},
    {"rocm_packages", &Config::rocm_packages},
    {"private_allowed", &Config::private_allowed},
    {"rocm_checks", &Config::rocm_checks},
    {"rocm_feature_checks", &Config::rocm_feature_checks},
    {"cuda_checks", &Config::cuda_checks},
    {"cuda_feature_checks", &Config::cuda_feature_checks},
    {"gpu_checks", &Config::gpu_checks},
    {"other_platform_checks", &Config::other_platform_checks},
    {"rocm_skip_decorators", &Config::rocm_skip_decorators},
    {"rocm_xfail_decorators", &Config::rocm_xfail_decorators},
    {"rocm_only_decorators", &Config::rocm_only_decorators},
    {"tolerance_names", &Config::tolerance_names},
    {"case_lists", &Config::case_lists},
    {"waiver_variables", &Config::waiver_variables},
    {"device_queries", &Config::device_queries},
    {"cuda_backends", &Config::cuda_backends},
    {"cuda_backend_names", &Config::cuda_backend_names},
    {"needs_fixture", &Config::needs_fixture},
    {"provides_fixture", &Config::provides_fixture},
    {"server_launchers", &Config::server_launchers},
};

constexpr Patterns Config::* kAmdCodeLists[] = {&Config::registered, &Config::amd_tests,
                                                &Config::entry_points, &Config::plugins};

ArchSet read_arch_set(const YamlNode& node) {
  ArchSet set = 0;
  for (const YamlNode& selector : node.one_or_many())
    set |= to_arch_set(select_archs(selector.text(), selector.location()).archs);
  if (set == 0) node.fail("name at least one AMD arch");
  return set;
}

void apply_arch_map(ArchsByPattern& target, const YamlNode& map, bool extends) {
  ArchsByPattern read;
  for (const YamlNode::Entry& entry : map.entries())
    read.emplace_back(trim(entry.key.text()), read_arch_set(entry.value));
  if (extends) read.insert(read.end(), target.begin(), target.end());
  target = std::move(read);
}

[[noreturn]] void fail_unknown_key(const YamlNode& key) {
  std::vector<std::string> names = {"archs", "suite_archs", "arch_names", "taxonomy"};
  for (const ListKey& known : kListKeys) {
    names.emplace_back(known.name);
    names.push_back("extra_" + names.back());
  }
  key.fail(fmt::format("unknown key '{}'{}", key.text(), suggest(key.word(), names)));
}

std::string_view without_underscores(std::string_view name) {
  return name.substr(std::min(name.find_first_not_of('_'), name.size()));
}

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

bool name_glob_matches(std::string_view pattern, std::string_view name) {
  if (pattern.empty() || name.empty()) return false;
  // Most patterns fail on their first letter, and this runs for every call in a project.
  if (pattern.front() != '*' && pattern.front() != '?' && !same_letter(pattern.front(), name.front()))
    return false;
  if (pattern.back() != '*' && pattern.back() != '?' && !same_letter(pattern.back(), name.back()))
    return false;
  return glob_matches(to_lower(pattern), to_lower(name));
}

/// The last `parts` parts of a dotted name.
std::string_view dotted_tail(std::string_view dotted, std::ptrdiff_t parts) {
  std::size_t start = dotted.size();
  while (parts-- > 0) {
    if (start == 0) return {};
    start = dotted.find_last_of(".:", start - 1);
    if (start == std::string_view::npos) return dotted;
  }
  return dotted.substr(start + 1);
}

}  // namespace

const std::vector<std::string>& taxonomy_names() {
  static const std::vector<std::string> names = {"topic-first", "kind-first", "none"};
  return names;
}

Config Config::defaults() {
  Config config;
  const EmbeddedFile& file = lint_defaults().front();
  config.apply(YamlNode::parse(std::string(file.contents), std::string(file.name)));
  config.written_globs.clear();
  return config;
}

Config Config::load(const fs::path& root) {
  Config config = defaults();
  const fs::path file = (root / "wavecheck.yaml").lexically_proximate(fs::current_path());
  if (fs::exists(file)) {
    if (const std::optional<YamlNode> section = YamlNode::load(file).find("lint")) config.apply(*section);
  }
  return config;
}

void Config::apply(const YamlNode& section) {
  constexpr std::string_view kExtra = "extra_";
  for (const YamlNode::Entry& entry : section.entries()) {
    const bool extends = entry.key.word().starts_with(kExtra);
    const std::string key = entry.key.word().substr(extends ? kExtra.size() : 0);
    if (const auto* known = std::ranges::find(kListKeys, key, &ListKey::name); known != std::end(kListKeys)) {
      Patterns& list = this->*known->list;
      if (!extends) list.clear();
      for (const YamlNode& pattern : entry.value.one_or_many()) {
        list.emplace_back(trim(pattern.text()));
        if (std::ranges::count(kAmdCodeLists, known->list) > 0)
          written_globs.push_back({key, list.back(), pattern.location()});
      }
    } else if (key == "suite_archs" || key == "arch_names") {
      apply_arch_map(key == "suite_archs" ? suite_archs : arch_names, entry.value, extends);
    } else if (key == "archs") {
      archs = (extends ? archs : 0) | read_arch_set(entry.value);
    } else if (key == "taxonomy") {
      taxonomy = static_cast<TaxonomyRules>(entry.value.choice("taxonomy", taxonomy_names()));
    } else {
      fail_unknown_key(entry.key);
    }
  }
}

void Config::take_amd_scope(const Config& other) {
  for (const auto list : kAmdCodeLists) this->*list = other.*list;
  manual_tests = other.manual_tests;
  archs = other.archs;
  suite_archs = other.suite_archs;
}

std::string Config::fingerprint() const {
  Digest digest;
  for (const ListKey& key : kListKeys) digest.add(join(this->*key.list, "\n"));
  for (const auto& [name, set] : arch_names) digest.add(name).add(std::to_string(set));
  return digest.add(std::to_string(archs)).hex();
}

ArchSet Config::archs_of_suite(std::string_view suite) const {
  for (const auto& [pattern, set] : suite_archs) {
    if (glob_matches(pattern, suite)) return set;
  }
  return archs;
}

bool matches_path(const Patterns& globs, std::string_view path) {
  return std::ranges::any_of(globs, [&](const std::string& glob) { return glob_matches(glob, path); });
}

bool matches_name(const Patterns& names, std::string_view dotted) {
  const std::string_view last = without_underscores(dotted_tail(dotted, 1));
  return std::ranges::any_of(names, [&](const std::string& pattern) {
    const std::ptrdiff_t dots = std::ranges::count(pattern, '.');
    return name_glob_matches(without_underscores(pattern), dots == 0 ? last : dotted_tail(dotted, dots + 1));
  });
}

std::string_view containing_package(const Patterns& packages, std::string_view module) {
  for (const std::string& package : packages) {
    if (module.starts_with(package) && (module.size() == package.size() || module[package.size()] == '.'))
      return package;
  }
  return {};
}

}  // namespace wavecheck::lint
