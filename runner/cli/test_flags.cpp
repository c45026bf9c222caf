#include "runner/cli/test_flags.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace wavecheck {

std::string as_test_id(const std::string& typed, const fs::path& root) {
  const fs::path path = typed.substr(0, typed.find("::"));
  std::error_code ignored;
  if (!fs::exists(path, ignored) || (path.is_relative() && fs::exists(root / path, ignored))) return typed;
  const fs::path within = fs::absolute(path).lexically_normal().lexically_relative(root);
  return *within.begin() == ".." ? typed : within.string() + typed.substr(path.native().size());
}

void ProjectFlags::declare(Flags& flags) {
  flags.option("--suite NAME", suites, "Only this suite; repeat it or use commas for several");
  flags.option("--hw BACKEND", backend,
               "Whose registrations: amd, cuda, cpu, ... or all (default: by the arch)");
  flags.arch(arch);
  flags.device(device);
  flags.option("--skiplists PATH", skiplists, "A folder or file of rules, instead of the project's");
}

Selection ProjectFlags::selection(const Project& project) const {
  Selection selection;
  for (const std::string& list : suites) {
    for (const std::string_view suite : split(list, ',')) selection.suites.emplace_back(trim(suite));
  }
  const bool is_nvidia = project.device.arch->vendor == Vendor::Nvidia;
  selection.backend = backend.empty() ? (is_nvidia ? "cuda" : "amd") : to_lower(backend);
  return selection;
}

std::vector<std::string> ProjectFlags::run_command(const Project& project) const {
  std::vector<std::string> command = {"wavecheck", "run", "--arch", std::string(project.device.arch->name)};
  if (!device.empty()) command.insert(command.end(), {"--device", device});
  if (!skiplists.empty()) command.insert(command.end(), {"--skiplists", skiplists});
  return command;
}

void FilterFlags::declare(Flags& flags) {
  flags.option("TEST", tests, "Only these ids, files, folders or globs");
  flags.option("--exclude TEST", excluded, "Leave out this id, file, folder or glob; repeatable");
  flags.flag("--nightly", nightly, "Only tests registered with nightly=True");
  flags.option("-k EXPRESSION", keyword, "Only pytest cases that match this pytest expression");
}

Selection FilterFlags::applied_to(Selection selection, const Project& project) const {
  for (const std::string& pattern : tests) selection.wanted.add(as_test_id(pattern, project.manifest.root));
  for (const std::string& pattern : excluded)
    selection.unwanted.add(as_test_id(pattern, project.manifest.root));
  selection.nightly = nightly;
  selection.keyword = keyword;
  return selection;
}

}  // namespace wavecheck
