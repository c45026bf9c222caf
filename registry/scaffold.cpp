#include "registry/scaffold.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "registry/discover.hpp"
#include "registry/sglang_tree.hpp"
#include "support/embedded_file.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace wavecheck {

std::span<const EmbeddedFile> starter_workflow();

namespace {

constexpr std::string_view kStarterSkiplist =
    R"(# Which tests are skipped, expected to fail, flaky or given another tolerance, and why.
version: 1
rules:
#  - tests: "*::test_rowwise_fp8*"
#    arch: [gfx942]
#    action: skip                # or xfail, flaky, tolerance
#    class: dtype-format
#    reason: It passes raw OCP FP8 weights, and gfx942 has the FNUZ format.
)";

/// Hidden folders, environments, and other people's code.
bool is_foreign_folder(const fs::path& folder) {
  static const std::set<std::string> names = {"3rdparty",    "CMakeFiles",   "_deps",
                                              "external",    "node_modules", "site-packages",
                                              "third_party", "vendor",       "wavecheck-results"};
  const std::string name = folder.filename();
  std::error_code ignored;
  return name.starts_with('.') || names.contains(name) || fs::exists(folder / "pyvenv.cfg", ignored) ||
         fs::exists(folder / "conda-meta", ignored) || fs::exists(folder / ".git", ignored);
}

/// A program that defines a test has the type information of GoogleTest's base class.
bool is_gtest_program(const fs::path& file) {
  if (access(file.c_str(), R_OK | X_OK) != 0 || contains(file.filename().native(), ".so")) return false;
  const MappedFile program(file);
  return program.text().starts_with("\177ELF") && contains(program.text(), "N7testing4TestE");
}

/// The kind of test that a file is, and the glob that finds it and its like in its folder.
std::optional<std::pair<EntryKind, std::string>> recognise_test(const fs::path& file) {
  const std::string name = file.filename();
  if (name == "launch.yaml") return {{EntryKind::Launch, name}};
  for (const char* glob : {"test_*.py", "*_test.py"}) {
    if (glob_matches(glob, name)) return {{EntryKind::Pytest, glob}};
  }
  if (is_gtest_program(file)) return {{EntryKind::Gtest, name}};
  return std::nullopt;
}

/// What was found of one kind under one top-level folder.
struct FoundTests {
  std::set<std::string> file_globs;
  std::set<std::string> folder_globs;
  std::set<fs::path> files;

  /// One deep glob for each shape of name, unless that would also reach files that we passed over.
  std::vector<std::string> paths(const fs::path& root, const fs::path& top) const {
    std::vector<std::string> deep;
    std::set<fs::path> reached;
    for (const std::string& glob : file_globs) {
      deep.push_back(top / "**" / glob);
      for (const fs::path& file : expand_glob(root, deep.back())) reached.insert(file);
    }
    const bool is_shorter = deep.size() < folder_globs.size();
    return is_shorter && reached == files ? deep : std::vector(folder_globs.begin(), folder_globs.end());
  }
};

std::string yaml_texts(const std::vector<std::string>& texts) {
  if (texts.size() == 1) return " " + yaml_scalar(texts.front());
  std::string list;
  for (const std::string& text : texts) list += "\n      - " + yaml_scalar(text);
  return list;
}

std::string manifest_text(const std::vector<Entry>& entries) {
  std::string text =
      "# An entry also takes est_time, timeout, gpus, requires and env.\nversion: 1\nskiplists: "
      "skiplists\ntests:\n";
  for (const Entry& entry : entries) {
    text += fmt::format("  - kind: {}\n    path:{}\n", to_string(entry.kind), yaml_texts(entry.paths));
    if (entry.kind != EntryKind::Registered) text += "    suite: " + yaml_scalar(entry.suite) + "\n";
    if (entry.backend != kAnyBackend) text += "    hw: " + entry.backend + "\n";
    if (entry.batch) text += "    batch: true\n";
    if (entry.on_request) text += "    on_request: true\n";
  }
  return text;
}

std::string workflow_text(const Arch& arch, const std::string& suite) {
  const std::string suite_line = suite.empty() ? "" : "\n  SUITE: " + yaml_scalar(suite);
  const std::string text = replace_all(starter_workflow().front().contents, "ARCH: gfx942",
                                       fmt::format("ARCH: {}{}", arch.name, suite_line));
  return suite.empty() ? text : replace_all(text, R"(--arch "$ARCH")", R"(--arch "$ARCH" --suite "$SUITE")");
}

}  // namespace

std::vector<Entry> find_entries(const fs::path& root) {
  if (is_sglang_checkout(root)) return sglang_entries(root);
  std::map<std::pair<EntryKind, fs::path>, FoundTests> found;
  for (fs::recursive_directory_iterator next(root, fs::directory_options::skip_permission_denied), end;
       next != end; ++next) {
    std::error_code ignored;
    if (next->is_directory(ignored) && is_foreign_folder(next->path())) next.disable_recursion_pending();
    const auto test = next->is_regular_file(ignored) ? recognise_test(next->path()) : std::nullopt;
    if (!test) continue;
    const fs::path file = next->path().lexically_relative(root);
    FoundTests& group = found[{test->first, file.has_parent_path() ? *file.begin() : fs::path()}];
    group.file_globs.insert(test->second);
    group.folder_globs.insert(file.parent_path() / test->second);
    group.files.insert(file);
  }
  std::vector<Entry> entries;
  entries.reserve(found.size());
  for (const auto& [key, group] : found) {
    entries.push_back({.kind = key.first,
                       .paths = group.paths(root, key.second),
                       .suite = std::string(to_string(key.first))});
  }
  return entries;
}

std::string largest_registered_suite(const fs::path& root, const std::vector<Entry>& entries) {
  const auto registered = std::ranges::find(entries, EntryKind::Registered, &Entry::kind);
  if (registered == entries.end()) return "";
  std::map<std::string, int> files;
  for (const Test& test : discover(root, *registered)) {
    if (test.backend == "amd" && !test.nightly && !test.disabled) ++files[test.suite];
  }
  return files.empty()
             ? ""
             : std::ranges::max_element(files, {}, [](const auto& suite) { return suite.second; })->first;
}

std::vector<StarterFile> starter_files(const std::vector<Entry>& entries, const Arch& arch,
                                       const std::string& suite) {
  return {{kManifestName, manifest_text(entries)},
          {"skiplists/rocm.yaml", std::string(kStarterSkiplist)},
          {".github/workflows/wavecheck.yml", workflow_text(arch, suite)}};
}

}  // namespace wavecheck
