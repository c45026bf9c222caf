#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "conformance/recipe/flags.hpp"
#include "model/arch.hpp"
#include "model/finding.hpp"
#include "support/files.hpp"

namespace wavecheck {
class YamlNode;
}

namespace wavecheck::recipe {

/// The other names of flags, and the flags that some hardware or some other flag rules out.
class FlagTable {
 public:
  /// The built-in table, extended by these files.
  explicit FlagTable(const std::vector<fs::path>& extensions = {});

  /// Resolves aliases, and prefixes as argparse does.
  std::vector<Flag> with_main_names(std::vector<Flag> flags) const;
  bool knows(const Flag& flag) const { return main_names_.contains(flag.name); }
  /// A finding if the flag, which has its main name, is a prefix of several known flags, is nearly one, or is
  /// left to the shell.
  std::optional<Finding> check_spelling(const Flag& flag) const;
  /// `flags` have their main names. With no arch, only the rules for every arch apply.
  std::vector<Finding> check(const std::vector<Flag>& flags, const Arch* arch) const;

 private:
  struct Rule {
    std::vector<Flag> when;  // all of them
    std::vector<Flag> except;
    std::vector<const Arch*> archs;  // none means every arch
    Severity severity = Severity::Error;
    std::string reason;
  };

  void read(const YamlNode& file);
  std::vector<Flag> read_patterns(const YamlNode& list);
  /// The main names of what `name` may stand for.
  std::set<std::string> meanings_of(const std::string& name) const;
  static void apply(const Rule& rule, const std::vector<Flag>& flags, const Arch* arch,
                    std::vector<Finding>& findings);

  std::map<std::string, std::string> main_names_;  // of every known flag
  std::vector<Rule> rules_;
};

/// For a flag that hides its value from a rule of that severity.
Finding unreadable_value(const Flag& flag, Severity severity);

/// Flags that are given twice with different values, or both enabled and disabled.
std::vector<Finding> find_contradictions(const std::vector<Flag>& flags);

}  // namespace wavecheck::recipe
