#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace wavecheck {

/// The prerequisites of the rule that a compiler writes for -MD.
std::vector<fs::path> parse_dependency_file(std::string_view text);

/// The cached output of one compiler command. While it lives, other processes that want the same entry wait,
/// and then find the work done. A cache that cannot be read or written only costs time.
class CompileCacheEntry {
 public:
  explicit CompileCacheEntry(const std::string& key);
  CompileCacheEntry(const CompileCacheEntry&) = delete;
  CompileCacheEntry& operator=(const CompileCacheEntry&) = delete;
  ~CompileCacheEntry();

  /// Nothing if any of the inputs has changed, appeared or gone since it was stored.
  std::optional<std::string> load() const;
  /// Stores nothing if an input changed after `started`, a file written just before the compiler ran.
  void store(std::string_view output, const std::vector<fs::path>& inputs, const fs::path& started) const;

 private:
  fs::path file_;
  int lock_ = -1;
};

}  // namespace wavecheck
