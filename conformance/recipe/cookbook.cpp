#include "conformance/recipe/cookbook.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "conformance/recipe/accounting.hpp"
#include "conformance/recipe/data.hpp"
#include "conformance/recipe/evidence.hpp"
#include "support/environment.hpp"
#include "support/escape.hpp"
#include "support/json.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace wavecheck::recipe {
namespace {

constexpr std::string_view kBenchmarksSuffix = "-benchmarks";

fs::path with_stem(const fs::path& path, const std::string& stem) {
  return path.parent_path() / (stem + path.extension().string());
}

Json evaluate_with_node(const fs::path& config, const fs::path& benchmarks, double timeout_seconds) {
  if (!fs::is_regular_file(config)) throw InputError({config.string()}, "no such file");
  if (!find_program("node")) {
    throw CannotJudge(config.string() +
                      ": not checked. Cookbook configs are JavaScript, and Node.js (node) is not on PATH");
  }
  std::vector<std::string> command{"node",
                                   "--experimental-vm-modules",
                                   "--no-warnings",
                                   "--max-old-space-size=512",
                                   "--input-type=module",
                                   "-",
                                   config.string()};
  if (fs::exists(benchmarks)) command.push_back(benchmarks.string());
  const ProcessResult node =
      run_process(command, {.input = data_file("cookbook.mjs"), .timeout_seconds = timeout_seconds});
  if (node.end.timed_out)
    throw InputError({config.string()},
                     fmt::format("Node did not finish evaluating it within {} s", timeout_seconds));
  Json output = Json::parse(node.out, nullptr, false);
  if (!node.end.succeeded() || !output.is_object()) {
    throw InputError({config.string()}, fmt::format("Node {}: {}", to_string(node.end),
                                                    shorten(printable(trim(node.err)), 300)));
  }
  if (output.contains("error")) {
    throw InputError({output.value("file", config.string()), output.value("line", 0)},
                     printable(output.value("error", "")));
  }
  return output;
}

Figures figures_from(const Json& object, const Location& location) {
  Figures figures;
  for (const auto& item : object.items())
    figures[item.key()] = parse_figure(item.value().get<std::string>(), location);
  return figures;
}

void add_runs(Recipe& recipe, const Json& benchmark, const fs::path& file) {
  const Run common{.location = {file.string(), benchmark.at("line").get<int>()},
                   .revision = benchmark.at("revision").get<std::string>(),
                   .mean_latency = benchmark.at("mean").get<bool>()};
  for (const Json& speed : benchmark.at("speed")) {
    const auto count = [&](const char* key) {
      const Json value = speed.at("workload").value(key, Json());
      return value.is_number_integer() ? std::optional(value.get<int>()) : std::nullopt;
    };
    Run run = common;
    run.claims = figures_from(speed.at("figures"), run.location);
    run.requests = count("num_prompts");
    run.concurrency = count("max_concurrency");
    run.input_len = count("isl");
    run.output_len = count("osl");
    if (!run.claims.empty()) recipe.speed.push_back(std::move(run));
  }
  Run run = common;
  run.claims = figures_from(benchmark.at("accuracy"), run.location);
  if (!run.claims.empty()) recipe.accuracy.push_back(std::move(run));
}

Recipe recipe_of_cell(const Json& cell, const fs::path& config, const fs::path& benchmarks) {
  Recipe recipe{{config.string(), cell.at("line").get<int>()}};
  std::vector<std::string> values;
  for (const Json& pair : cell.at("match"))
    recipe.cell[pair.at(0)] = values.emplace_back(pair.at(1).get<std::string>());
  recipe.name = join(values, "/");
  recipe.hardware = recipe.cell["hw"];
  recipe.arch = find_arch(recipe.hardware);
  recipe.nodes = std::max(1, cell.at("nodes").get<int>());
  recipe.verified = cell.at("verified").get<bool>();
  for (const Json& command : cell.at("commands")) {
    ServerCommand& composed =
        recipe.commands.emplace_back(ServerCommand{command.at("overlay").get<std::string>()});
    for (const Json& word : command.at("words"))
      append_flags(composed.flags, word.get<std::string>(), recipe.location);
  }
  if (!cell.at("benchmark").is_null()) add_runs(recipe, cell.at("benchmark"), benchmarks);
  return recipe;
}

}  // namespace

bool is_cookbook_file(const fs::path& path) {
  const std::string extension = to_lower(path.extension().string());
  return extension == ".jsx" || extension == ".js" || extension == ".mjs";
}

fs::path config_of(const fs::path& path) {
  const std::string stem = path.stem().string();
  return is_cookbook_file(path) && stem.ends_with(kBenchmarksSuffix)
             ? with_stem(path, stem.substr(0, stem.size() - kBenchmarksSuffix.size()))
             : path;
}

std::optional<std::vector<Recipe>> load_recipes(const fs::path& config, double timeout_seconds) {
  if (!is_cookbook_file(config)) return std::vector{load_recipe_file(config)};
  const fs::path benchmarks = with_stem(config, config.stem().string().append(kBenchmarksSuffix));
  const Json output = evaluate_with_node(config, benchmarks, timeout_seconds);
  try {
    if (output.at("cells").is_null()) return std::nullopt;
    std::vector<Recipe> recipes;
    for (const Json& cell : output.at("cells")) recipes.push_back(recipe_of_cell(cell, config, benchmarks));
    return recipes;
  } catch (const Json::exception& error) {
    throw InputError({config.string()},
                     fmt::format("a cell has a value of the wrong type ({})", error.what()));
  }
}

void attach_results(Recipe& recipe, const fs::path& results) {
  bool attached = false;
  if (holds_speed_results(results)) {
    for (const SpeedResult& result : read_speed_results(results)) {
      for (Run& run : recipe.speed) {
        if (!has_workload(result, run)) continue;
        run.result = results;
        run.line = result.location.line;
        attached = true;
      }
    }
  } else if (!recipe.accuracy.empty()) {
    recipe.accuracy.front().result = results;
    attached = true;
  }
  if (!attached)
    throw InputError({results.string()}, "it fits none of the runs that are published for " + recipe.name);
}

}  // namespace wavecheck::recipe
