#include "conformance/recipe/recipe.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"
#include "support/yaml.hpp"

namespace wavecheck::recipe {
namespace {

constexpr int kMaxCount = 100'000'000;

const std::vector<std::string>& speed_metrics() {
  static const std::vector<std::string> names{metric::kTotalThroughput,
                                              metric::kPerGpu,
                                              metric::kTtft,
                                              metric::kTpot,
                                              metric::kInteractivity,
                                              metric::kBaselineThroughput,
                                              metric::kBaselineInteractivity};
  return names;
}

std::optional<int> optional_count(const YamlNode& node, std::string_view key) {
  const auto value = node.find(key);
  return value ? std::optional(static_cast<int>(value->integer(1, kMaxCount))) : std::nullopt;
}

std::string optional_text(const YamlNode& node, std::string_view key) {
  const auto value = node.find(key);
  return value ? std::string(trim(value->text())) : std::string();
}

std::vector<YamlNode> optional_list(const YamlNode& node, std::string_view key) {
  const auto value = node.find(key);
  return value && !value->is_null() ? value->one_or_many() : std::vector<YamlNode>{};
}

/// A list of whole options, or of single words as in an argument vector.
std::vector<Flag> read_flags(const YamlNode& node, std::string_view key) {
  std::vector<Flag> flags;
  for (const YamlNode& item : optional_list(node, key)) {
    if (item.is_map()) {
      // `attention-backend: fa3` would be taken for a variable, and meet no rule.
      if (key != "env") item.fail("only `env` can be a map; write an option as `--name value`");
      for (const auto& [name, value] : item.entries())
        flags.push_back({name.text(), value.text(), name.location()});
      continue;
    }
    (key == "require" || key == "forbid" ? append_patterns : append_flags)(flags, item.text(),
                                                                           item.location());
  }
  return flags;
}

Figures read_figures(const YamlNode& node, std::string_view key, const std::vector<std::string>& metrics) {
  Figures figures;
  if (const auto map = node.find(key)) {
    for (const auto& [name, value] : map->entries()) {
      figures[metrics[name.choice("metric", metrics)]] = parse_figure(value.text(), value.location());
    }
  }
  return figures;
}

fs::path result_path(const YamlNode& node, const fs::path& folder) {
  const std::string result = optional_text(node, "result");
  return result.empty() ? fs::path() : folder / result;
}

Baseline read_baseline(const YamlNode& node, const fs::path& folder, int own_gpus) {
  node.allow_keys({"name", "result", "gpus", "recorded"});
  return {node.required("name").text(), result_path(node, folder),
          optional_count(node, "gpus").value_or(own_gpus),
          read_figures(node, "recorded",
                       {metric::kTotalThroughput, metric::kPerGpu, metric::kTpot, metric::kInteractivity})};
}

Run read_speed_run(const YamlNode& node, const fs::path& folder, int gpus) {
  node.allow_keys({"result", "revision", "requests", "claims", "line", "concurrency", "tag", "input_len",
                   "output_len", "latency", "baseline"});
  Run run{node.location(),
          result_path(node, folder),
          optional_text(node, "revision"),
          read_figures(node, "claims", speed_metrics()),
          optional_count(node, "requests"),
          optional_count(node, "line"),
          optional_count(node, "concurrency"),
          optional_text(node, "tag"),
          optional_count(node, "input_len"),
          optional_count(node, "output_len")};
  if (const auto latency = node.find("latency"))
    run.mean_latency = latency->choice("latency", {"median", "mean"}) == 1;
  if (const auto baseline = node.find("baseline")) run.baseline = read_baseline(*baseline, folder, gpus);
  return run;
}

Run read_accuracy_run(const YamlNode& node, const fs::path& folder) {
  node.allow_keys({"result", "revision", "questions", "claims", "line"});
  return {node.location(),
          result_path(node, folder),
          optional_text(node, "revision"),
          read_figures(node, "claims", {metric::kGsm8k}),
          optional_count(node, "questions"),
          optional_count(node, "line")};
}

Gate read_gate(const YamlNode& node) {
  node.allow_keys({"metric", "arch", "concurrency", "min", "max"});
  std::vector<std::string> metrics = speed_metrics();
  metrics.emplace_back(metric::kGsm8k);
  Gate gate{node.location(), metrics[node.required("metric").choice("metric", metrics)]};
  for (const YamlNode& selector : optional_list(node, "arch")) {
    const ArchSelection selection = select_archs(selector.text(), selector.location());
    gate.archs.insert(gate.archs.end(), selection.archs.begin(), selection.archs.end());
  }
  gate.concurrency = optional_count(node, "concurrency");
  if (const auto bound = node.find("min")) gate.min = bound->non_negative_number();
  if (const auto bound = node.find("max")) gate.max = bound->non_negative_number();
  if (!gate.min && !gate.max) node.fail("a gate needs a min or a max");
  if (gate.metric == metric::kGsm8k && gate.min && *gate.min <= 1)
    node.fail("gsm8k_pct is in percent, so this floor would pass anything");
  return gate;
}

}  // namespace

Figure parse_figure(std::string_view text, const Location& location) {
  const std::string digits = to_lower(replace_all(trim(text), ",", ""));
  const auto value = parse_number(digits);
  if (!value || !std::isfinite(*value)) throw InputError(location, fmt::format("'{}' is not a number", text));
  static const RE2 thousands(R"([^,]*|\s*[-+]?[1-9]\d{0,2}(,\d{3})+(\D[^,]*)?)");
  if (!RE2::FullMatch(std::string(text), thousands)) {
    throw InputError(
        location,
        fmt::format("'{}' has a comma that sets off no thousands; write decimals with a point", text));
  }
  const std::size_t exponent = std::min(digits.find('e'), digits.size());
  const std::size_t point = std::min(digits.find('.'), exponent - 1);
  const double shift = exponent < digits.size() ? parse_number(digits.substr(exponent + 1)).value_or(0) : 0;
  return {*value, static_cast<int>(std::clamp(static_cast<double>(exponent - point - 1) - shift, 0.0, 17.0)),
          location};
}

Recipe load_recipe_file(const fs::path& path) {
  const YamlNode node = YamlNode::load(path);
  node.allow_keys({"version", "name", "hardware", "gpus", "nodes", "verified", "flags", "env", "require",
                   "forbid", "speed", "accuracy", "gates"});
  node.require_version(1);
  Recipe recipe{node.location(), node.find("name") ? optional_text(node, "name") : path.stem().string()};
  recipe.hardware = trim(node.required("hardware").text());
  recipe.arch = &require_arch(recipe.hardware, node.required("hardware").location());
  recipe.gpus = static_cast<int>(node.required("gpus").integer(1, kMaxCount));
  recipe.nodes = optional_count(node, "nodes").value_or(1);
  if (const auto verified = node.find("verified")) recipe.verified = verified->boolean();
  std::vector<Flag> flags = read_flags(node, "env");
  std::ranges::move(read_flags(node, "flags"), std::back_inserter(flags));
  recipe.commands = {{"", std::move(flags)}};
  recipe.required = read_flags(node, "require");
  recipe.forbidden = read_flags(node, "forbid");
  for (const YamlNode& run : optional_list(node, "speed"))
    recipe.speed.push_back(read_speed_run(run, path.parent_path(), *recipe.gpus));
  for (const YamlNode& run : optional_list(node, "accuracy"))
    recipe.accuracy.push_back(read_accuracy_run(run, path.parent_path()));
  for (const YamlNode& gate : optional_list(node, "gates")) recipe.gates.push_back(read_gate(gate));
  return recipe;
}

}  // namespace wavecheck::recipe
