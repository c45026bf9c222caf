#include "registry/discover.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "registry/gtest_program.hpp"
#include "registry/python/registration.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

/// Seconds, for a test with no estimate and no history.
double assumed_seconds(EntryKind kind) {
  if (kind == EntryKind::Gtest) return 0.1;
  return kind == EntryKind::Pytest ? 10 : 1;
}

Test entry_test(const Entry& entry, const std::string& path) {
  return {.id = path,
          .entry = &entry,
          .path = path,
          .backend = entry.backend,
          .suite = entry.suite,
          .est_time = entry.est_time.value_or(assumed_seconds(entry.kind))};
}

/// The files that an entry's globs match, sorted. A folder stands for what `in_folder` matches in it.
std::vector<std::string> entry_files(const fs::path& root, const Entry& entry,
                                     const std::vector<std::string_view>& in_folder) {
  std::vector<std::string> files;
  for (const std::string& glob : entry.paths) {
    const std::size_t before = files.size();
    for (const fs::path& match : expand_glob(root, glob)) {
      if (!fs::is_directory(root / match)) {
        files.push_back(match);
        continue;
      }
      for (const std::string_view pattern : in_folder) {
        for (const fs::path& file : expand_glob(root / match, pattern))
          files.push_back((match / file).lexically_normal());
      }
    }
    if (files.size() == before) {
      throw InputError(entry.location, fmt::format("no {} file matches '{}'{}", to_string(entry.kind), glob,
                                                   entry.kind == EntryKind::Gtest ? "; is it built?" : ""));
    }
  }
  std::ranges::sort(files);
  files.erase(std::unique(files.begin(), files.end()), files.end());
  return files;
}

std::vector<std::string> without_package_files(std::vector<std::string> files) {
  std::erase_if(files, python::is_package_file);
  return files;
}

std::vector<Test> file_tests(const Entry& entry, const std::vector<std::string>& files) {
  std::vector<Test> tests;
  tests.reserve(files.size());
  for (const std::string& file : files) tests.push_back(entry_test(entry, file));
  return tests;
}

std::vector<Test> gtest_tests(const fs::path& root, const Entry& entry) {
  std::vector<Test> tests;
  for (const std::string& program : entry_files(root, entry, {})) {
    for (const std::string& name : list_gtest_cases(root, program, entry)) {
      Test& test = tests.emplace_back(entry_test(entry, program));
      test.id += "::" + name;
      if (is_disabled_gtest_case(name)) test.disabled = "its name starts with DISABLED_";
    }
  }
  return tests;
}

std::vector<Test> registered_tests(const fs::path& root, const Entry& entry) {
  const std::vector<std::string> files = without_package_files(entry_files(root, entry, {"**/*.py"}));
  std::vector<fs::path> paths(files.size());
  std::ranges::transform(files, paths.begin(), [&](const std::string& file) { return root / file; });
  const std::vector<python::RegisteredFile> contents = python::read_registered_files(paths);
  std::vector<Test> tests;
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (const auto fault = python::collection_error(contents[index], files[index])) {
      throw InputError({files[index], fault->line}, replace_all(fault->message, files[index] + ": ", ""));
    }
    for (const python::Registration& registration : contents[index].registrations) {
      Test& test = tests.emplace_back(entry_test(entry, files[index]));
      test.backend = registration.backend;
      test.suite = registration.suite;
      test.est_time = entry.est_time.value_or(registration.est_time);
      test.nightly = registration.nightly;
      test.disabled = registration.disabled;
      test.line = registration.line;
    }
  }
  return tests;
}

}  // namespace

std::vector<Test> discover(const fs::path& root, const Entry& entry) {
  switch (entry.kind) {
    case EntryKind::Gtest:
      return gtest_tests(root, entry);
    case EntryKind::Launch:
      return file_tests(entry, entry_files(root, entry, {"**/launch.yaml"}));
    case EntryKind::Pytest:
      return file_tests(entry,
                        without_package_files(entry_files(root, entry, {"**/test_*.py", "**/*_test.py"})));
    case EntryKind::Registered:
      return registered_tests(root, entry);
    case EntryKind::Recipe:
      return file_tests(entry, entry_files(root, entry, {"**/*.yaml", "**/*.yml"}));
    case EntryKind::Command:
      return {entry_test(entry, entry.name)};
  }
  return {};
}

}  // namespace wavecheck
