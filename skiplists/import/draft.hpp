// What the readers of other tools' lists share. A new format is one reader and one row in import.cpp.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "skiplists/import/import.hpp"
#include "skiplists/policy/rule.hpp"

namespace wavecheck {

struct ForeignFile {
  explicit ForeignFile(const fs::path& file);
  ForeignFile(const ForeignFile&) = delete;
  ForeignFile& operator=(const ForeignFile&) = delete;

  fs::path path;
  std::string text;
  std::vector<std::string_view> lines;

  Location at(int line) const { return {path.string(), line}; }
  /// The file's name in lower case.
  std::string name() const;
  /// The run of `#` comment lines directly above a line, joined.
  std::string comment_above(int line) const;
};

/// Patterns over our ids.
struct Selector {
  std::vector<std::string> globs;
  std::vector<std::string> regexes;
};

struct DraftRule {
  Selector tests;
  std::vector<std::string> archs;
  std::string reason;
  RuleAction action = RuleAction::Skip;
  std::vector<FailureMode> modes;
  Tolerance tolerance;
  std::vector<std::string> exceptions;
};

/// The skiplist being put together.
class Draft {
 public:
  explicit Draft(const ImportOptions& options) : options_(options) {}

  const ImportOptions& options() const { return options_; }

  /// Each takes another tool's way to name cases, and gives ours.
  Selector glob(std::string_view case_glob) const;
  Selector exact(std::string_view name) const;
  /// It matches anywhere in a name unless it is anchored. Globs are given where they mean the same.
  Selector regex(std::string_view expression, const Location& where);

  /// The selector for "gfx942", "gfx94", "gfx94X-dcgpu" and the like. If we know no such arch, that is noted
  /// as a loss.
  std::optional<std::string> arch(std::string_view name, const Location& where);
  /// The archs given on the command line, else `otherwise`.
  std::vector<std::string> default_archs(const std::string& otherwise = "rocm") const;

  /// Rules that differ only in their tests become one.
  void add(DraftRule rule);
  /// Losses of the same wording are counted, and reported at the first.
  void lose(const Location& where, const std::string& what);
  void lose_unknown_arch(const Location& where, std::string_view name);

  ImportedList finish(const ForeignFile& source, std::string format);

 private:
  struct Loss {
    Location first;
    std::string what;
    int count = 0;
  };

  /// A regular expression for what precedes a case's name in an id.
  std::string case_start() const;

  const ImportOptions& options_;
  std::vector<DraftRule> rules_;
  std::map<std::string, std::size_t> rules_by_settings_;
  std::vector<Loss> losses_;
};

void read_deqp_baseline(const ForeignFile& file, Draft& draft);
void read_deqp_skips(const ForeignFile& file, Draft& draft);
void read_deqp_flakes(const ForeignFile& file, Draft& draft);
bool looks_like_deqp_baseline(const ForeignFile& file);
void read_therock(const ForeignFile& file, Draft& draft);
void read_hip_tests_json(const ForeignFile& file, Draft& draft);
void read_hip_tests_yaml(const ForeignFile& file, Draft& draft);
void read_test_categories(const ForeignFile& file, Draft& draft);
void read_hipdnn(const ForeignFile& file, Draft& draft);

inline constexpr const char* kOtherSystemLoss =
    "left out: it is for Windows or WSL, and rules have no operating system";

}  // namespace wavecheck
