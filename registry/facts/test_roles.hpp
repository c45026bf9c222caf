// What a function is to pytest or unittest, and where the code of a test file runs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "registry/facts/analysis.hpp"

namespace wavecheck::lint {

Scope::Kind role_of(python::Node routine);

/// A definition with its decorators.
python::Node with_decorators(python::Node definition);

/// The routine that holds `node`, in its body or in its decorators.
python::Node owning_routine(python::Node node);

/// The text of that routine with its decorators, else of the whole file.
std::string_view surroundings(python::Node node);

bool names_device(std::string_view code);
/// Whether the tensors that this routine makes are on the CPU, since it names no device.
bool stays_on_cpu(python::Node node);

/// `Class::test`, `Class` or `function`, as in a test's id. Empty at module level.
std::string test_name_at(python::Node node);

/// Whether a test or fixture gets past the skips of its module, its class, its set-up and its own marks.
Likelihood chance_to_start(const Analysis& file, python::Node routine);

/// Where the file skips every test that it has.
ArchSet archs_without_tests(const Analysis& file);

/// How likely each node is to run when the file's tests do. A helper or a constant counts only as far as a
/// test that uses it runs.
class Activity {
 public:
  explicit Activity(const Analysis& file);

  Likelihood at(python::Node node) const;

 private:
  struct Use {
    python::Node site;
    std::uint32_t unit;
  };

  python::Node unit_of(python::Node node) const;
  std::vector<Use> find_uses(const std::multimap<std::string_view, std::uint32_t>& helpers) const;

  const Analysis& file_;
  std::map<std::uint32_t, Likelihood> units_;  // by the index of a routine, or of a constant's assignment
};

}  // namespace wavecheck::lint
