#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "registry/facts/likelihood.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace wavecheck {
class YamlNode;
}

namespace wavecheck::lint {

using Patterns = std::vector<std::string>;
using ArchsByPattern = std::vector<std::pair<std::string, ArchSet>>;

enum class TaxonomyRules { TopicFirst, KindFirst, None };

/// A glob by which the project itself, rather than the defaults, says that code runs on AMD.
struct WrittenGlob {
  std::string key;
  std::string glob;
  Location location;
};

/// What a project calls things. defaults.yaml explains each list.
struct Config {
  Patterns exclude, source_roots, registered, test_files, amd_tests, manual_tests, entry_points, plugins,
      workflows;
  Patterns cuda_only_packages, rocm_packages, private_allowed;
  Patterns rocm_checks, rocm_feature_checks, cuda_checks, cuda_feature_checks, gpu_checks,
      other_platform_checks;
  Patterns rocm_skip_decorators, rocm_xfail_decorators, rocm_only_decorators, tolerance_names, case_lists,
      waiver_variables;
  Patterns device_queries, cuda_backends, cuda_backend_names, needs_fixture, provides_fixture,
      server_launchers;
  ArchSet archs = 0;
  ArchsByPattern suite_archs, arch_names;
  /// Unset unless the project chose one, which makes its violations errors.
  std::optional<TaxonomyRules> taxonomy;
  std::vector<WrittenGlob> written_globs;

  static Config defaults();
  /// The defaults, changed by the `lint:` section of `root`/wavecheck.yaml if there is one.
  static Config load(const fs::path& root);

  /// Replaces each list that `section` names; `extra_<list>` adds to it instead.
  void apply(const YamlNode& section);
  /// Takes from `other` the settings that say which code runs on AMD, and on which archs.
  void take_amd_scope(const Config& other);
  /// Changes whenever the facts read from a file could.
  std::string fingerprint() const;
  ArchSet archs_of_suite(std::string_view suite) const;
};

const std::vector<std::string>& taxonomy_names();

bool matches_path(const Patterns& globs, std::string_view path);

/// Whether a dotted name from code is listed. A pattern with a dot must match the name's end; one without,
/// its last part. Letter case and leading underscores are ignored.
bool matches_name(const Patterns& names, std::string_view dotted);

/// The listed package that is, or holds, the dotted module. Empty if none does.
std::string_view containing_package(const Patterns& packages, std::string_view module);

}  // namespace wavecheck::lint
