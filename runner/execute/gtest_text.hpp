// What GoogleTest prints and takes, as pure functions.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/result.hpp"

namespace wavecheck {

/// A filter for exactly these names. The characters that a filter cannot hold become wildcards.
std::string gtest_filter(const std::vector<std::string_view>& names);

inline constexpr std::string_view kGtestRunTag = "[ RUN      ]";
inline constexpr std::string_view kGtestBoundaryTag = "[----------]";

struct GtestVerdict {
  Status status;
  std::string_view name;
  double seconds;
};

/// From a marker such as "[       OK ]" and "Suite.Case (12 ms)" or "Suite.Case, where GetParam() = 3 (12
/// ms)". The closing summary repeats names without a time, and gives none.
std::optional<GtestVerdict> parse_gtest_verdict(std::string_view tag, std::string_view rest);

bool has_gtest_failure(std::string_view output);
bool has_gtest_skip(std::string_view output);

/// Sets the message and location from the first failed assertion or the skip in the result's output.
void explain_gtest_result(Result& result);

/// The results in a report of --gtest_output=json, with case names for ids. None if it is damaged.
std::vector<Result> parse_gtest_report(std::string_view json);

}  // namespace wavecheck
