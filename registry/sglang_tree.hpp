// What an SGLang checkout says about its tests, beyond the registrations. Everything is parsed, never
// imported.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "registry/manifest.hpp"

namespace wavecheck {

inline constexpr std::string_view kSglangRegistered = "test/registered";
inline constexpr std::string_view kSglangDiffusionSuite = "unit";

/// What `hw:` and --hw take. A registration may name a newer one.
const std::vector<std::string>& backend_names();

bool is_sglang_checkout(const fs::path& root);

/// What stands in for a wavecheck.yaml: the registered tests, and on request the diffusion `unit` suite.
std::vector<Entry> sglang_entries(const fs::path& root);
/// Gives a file by its path from the root, if it is there.
using CheckoutReader = std::function<std::optional<std::string>(const fs::path&)>;
/// The same for another version of the files, such as a commit's.
std::vector<Entry> sglang_entries(const fs::path& root, const CheckoutReader& read);

/// The tables of test/run_suite.py, with backends in lower case. All are empty without that file.
struct SglangSuiteLists {
  std::set<std::string> backends;
  std::map<std::string, std::set<std::string>> suites;
  /// The backends whose registrations must name a listed suite.
  std::set<std::string> checked_backends;

  bool lists(const std::string& backend, const std::string& suite) const {
    return suites.contains(backend) && suites.at(backend).contains(suite);
  }
};

SglangSuiteLists read_sglang_suite_lists(const fs::path& root);

}  // namespace wavecheck
