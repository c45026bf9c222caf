#include "conformance/recipe/server_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace wavecheck::recipe {
namespace {

void compare_sizes(const std::vector<Flag>& settings, const std::vector<Flag>& flags, const Recipe& recipe,
                   std::vector<Finding>& findings) {
  const auto compare = [&](std::string_view name, std::string_view label, std::int64_t size,
                           Severity severity) {
    const Flag* setting = find_flag(settings, name);
    if (setting == nullptr || parse_number(setting->value) == static_cast<double>(size)) return;
    findings.push_back(
        {"topology", severity,
         fmt::format("the server ran with {0} {1}, but the recipe has {0} {2}", label, setting->value, size),
         setting->location});
  };
  const Topology topology = check_topology(flags, recipe);
  // Some models turn DP attention on for themselves, which takes no further GPU.
  const Flag* dp_attention = find_flag(settings, "--enable-dp-attention");
  const bool chose_dp =
      dp_attention != nullptr && dp_attention->value == "true" && find_flag(flags, "--dp-size") == nullptr;
  compare("--tp-size", "TP", topology.tp, Severity::Error);
  compare("--pp-size", "PP", topology.pp, Severity::Error);
  compare("--dp-size", "DP", topology.dp, chose_dp ? Severity::Warning : Severity::Error);
  // The server may derive the one, and a launcher may add the other.
  if (find_flag(flags, "--ep-size") != nullptr) compare("--ep-size", "EP", topology.ep, Severity::Warning);
  if (topology.nodes > 1 || find_flag(flags, "--nnodes") != nullptr)
    compare("--nnodes", "--nnodes", topology.nodes, Severity::Error);
  if (topology.dp > 1 && dp_attention != nullptr &&
      (dp_attention->value == "true") != (find_flag(flags, dp_attention->name) != nullptr)) {
    findings.push_back({"topology", Severity::Error,
                        fmt::format("the server ran with DP attention {}, unlike the recipe",
                                    dp_attention->value == "true" ? "on" : "off"),
                        dp_attention->location});
  }
}

/// A server reports the defaults of back ends that it never used, so an unstated one counts only if every
/// model uses it. It also rewrites some choices, so a difference is an error only if the hardware rules it
/// out.
void compare_choice(const Flag& setting, const Flag* stated, const Recipe& recipe, const FlagTable& table,
                    std::vector<Finding>& findings) {
  const bool always_used = setting.name == "--attention-backend" || setting.name == "--quantization";
  if (stated == nullptr ? !always_used
                        : stated->value == "auto" || equals_ignoring_case(stated->value, setting.value))
    return;
  const bool ruled_out = has_error(table.check({setting}, recipe.arch));
  if (!ruled_out && stated == nullptr) return;
  findings.push_back({"other-server", ruled_out ? Severity::Error : Severity::Warning,
                      fmt::format("the server ran with {}{}{}", to_string(setting),
                                  ruled_out ? ", which does not suit " + recipe.hardware : "",
                                  stated != nullptr ? ", but the recipe has " + stated->value : ""),
                      setting.location});
}

}  // namespace

std::vector<Finding> check_server(const std::vector<Flag>& settings, const std::vector<Flag>& flags,
                                  const Recipe& recipe, const FlagTable& table) {
  std::vector<Finding> findings;
  compare_sizes(settings, flags, recipe, findings);
  const Flag choices{"--*-backend|--quantization|--kv-cache-dtype|--speculative-algorithm"};
  for (const Flag& setting : settings) {
    if (fits(setting, choices))
      compare_choice(setting, find_flag(flags, setting.name), recipe, table, findings);
  }
  return findings;
}

}  // namespace wavecheck::recipe
