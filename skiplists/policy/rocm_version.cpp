#include "skiplists/policy/rocm_version.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace wavecheck {

std::optional<RocmVersion> parse_rocm_version(std::string_view text) {
  constexpr std::size_t kMostDigits = 8;
  text = trim(text);
  RocmVersion version;
  for (const std::string_view part : split(text.substr(0, text.find_first_not_of("0123456789.")), '.')) {
    if (part.empty() || part.size() > kMostDigits) break;
    version.push_back(std::stoi(std::string(part)));
  }
  if (version.empty()) return std::nullopt;
  return version;
}

std::string rocm_version_text(const RocmVersion& version) {
  return fmt::format("{}", fmt::join(version, "."));
}

std::optional<RocmVersion> current_rocm_version() {
  if (const std::string given = environment_variable("WAVECHECK_ROCM").value_or(""); !given.empty()) {
    if (auto version = parse_rocm_version(given)) return version;
    throw InputError(fmt::format("WAVECHECK_ROCM is '{}'; expected a version such as 7.2.0", given));
  }
  const fs::path file = fs::path(environment_variable("ROCM_PATH").value_or("/opt/rocm")) / ".info/version";
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) ? parse_rocm_version(read_text(file)) : std::nullopt;
}

RocmRange::RocmRange(std::string_view text, const Location& where) : text_(trim(text)) {
  for (std::string_view clause : split(text_, ',')) {
    clause = trim(clause);
    const std::string_view sign = clause.substr(0, clause.find_first_not_of("<>=!"));
    std::string_view number = trim(clause.substr(sign.size()));
    if (number.ends_with(".*")) number.remove_suffix(2);
    constexpr std::string_view kSigns[] = {"", "=", "==", "!=", "<", "<=", ">", ">="};
    const auto version = parse_rocm_version(number);
    if (!version || rocm_version_text(*version) != number || std::ranges::count(kSigns, sign) == 0) {
      throw InputError(
          where,
          fmt::format(R"('{}' is not a range of ROCm versions such as "<7.2" or ">=6.4, <7.2")", text_));
    }
    const bool other_than = sign == "!=";
    bounds_.push_back({*version, other_than || sign.starts_with('<'),
                       !other_than && sign != "<" && sign != ">", other_than || sign.starts_with('>')});
  }
}

bool RocmRange::includes(const RocmVersion& version) const {
  return std::ranges::all_of(bounds_, [&](const Bound& bound) {
    RocmVersion as_precise = version;
    as_precise.resize(bound.version.size());
    if (as_precise == bound.version) return bound.at;
    return as_precise < bound.version ? bound.below : bound.above;
  });
}

std::vector<RocmVersion> RocmRange::samples(const RocmRange& other) const {
  std::vector<RocmVersion> versions = {{0}};
  for (const RocmRange* range : {this, &other}) {
    for (const Bound& bound : range->bounds_) {
      versions.insert(versions.end(), 2, bound.version);
      ++versions.back().back();
    }
  }
  return versions;
}

bool RocmRange::overlaps(const RocmRange& other) const {
  return std::ranges::any_of(samples(other),
                             [&](const RocmVersion& v) { return includes(v) && other.includes(v); });
}

bool RocmRange::covers(const RocmRange& other) const {
  return std::ranges::all_of(samples(other),
                             [&](const RocmVersion& v) { return includes(v) || !other.includes(v); });
}

}  // namespace wavecheck
