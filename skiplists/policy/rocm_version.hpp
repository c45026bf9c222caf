#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace wavecheck {

/// 7.2.1 as {7, 2, 1}.
using RocmVersion = std::vector<int>;

/// Ignores a build suffix, as in "6.4.1-83" or "7.10.0a20251103".
std::optional<RocmVersion> parse_rocm_version(std::string_view text);
std::string rocm_version_text(const RocmVersion& version);

/// $WAVECHECK_ROCM, else the version of the installation at $ROCM_PATH or /opt/rocm.
std::optional<RocmVersion> current_rocm_version();

/// A set of ROCm versions, such as "<7.2" or ">=6.4, <7.2". A bound is as precise as it is written: "7.1" and
/// "<=7.1" both include 7.1.3.
class RocmRange {
 public:
  RocmRange(std::string_view text, const Location& where);

  bool includes(const RocmVersion& version) const;
  /// Whether some version is in both.
  bool overlaps(const RocmRange& other) const;
  /// Whether every version of `other` is in this one.
  bool covers(const RocmRange& other) const;
  /// A version from each stretch between the bounds of the two ranges.
  std::vector<RocmVersion> samples(const RocmRange& other) const;
  const std::string& text() const { return text_; }

 private:
  struct Bound {
    RocmVersion version;
    bool below;
    bool at;
    bool above;
  };

  std::string text_;
  std::vector<Bound> bounds_;
};

}  // namespace wavecheck
