#include "conformance/recipe/render.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "support/escape.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck::recipe {
namespace {

struct Column {
  std::string heading;
  std::function<std::string(const Row&)> text;
};

Column value_column(std::string heading, const std::string& name, int decimals,
                    const std::string& unit = "") {
  return {std::move(heading), [=](const Row& row) -> std::string {
            const auto found = row.values.find(name);
            if (found == row.values.end()) return {};
            const Value& value = found->second;
            // Zeros added to a recorded or rounded figure would claim a precision that it lacks.
            std::string text = format_figure(value.value, value.recorded ? 2 : decimals);
            if (value.recorded || !value.alternatives.empty()) {
              text.erase(text.find_last_not_of('0') + 1);
              if (text.ends_with('.')) text.pop_back();
            }
            return text + unit + (value.recorded ? " (recorded)" : "");
          }};
}

/// Columns with nothing in them are left out.
std::string markdown_table(std::vector<Column> columns, const std::vector<Row>& rows) {
  std::erase_if(columns, [&](const Column& column) {
    return std::ranges::all_of(rows, [&](const Row& row) { return column.text(row).empty(); });
  });
  if (columns.empty()) return {};
  const auto line = [&](const std::function<std::string(const Column&)>& cell) {
    std::string text = "|";
    for (const Column& column : columns) text += " " + cell(column) + " |";
    return text + "\n";
  };
  std::string text = line(&Column::heading) + line([](const Column&) { return "--:"; });
  for (const Row& row : rows) text += line([&](const Column& column) { return column.text(row); });
  return text + "\n";
}

Column revision_column() {
  return {"Revision",
          [](const Row& row) { return row.revision.empty() ? "" : markdown_cell_code(row.revision); }};
}

std::string speed_table(const CheckedRecipe& checked) {
  const auto means = std::ranges::count(checked.recipe.speed, true, &Run::mean_latency);
  const std::string centre = means == 0 ? "Median " : means == std::ssize(checked.speed) ? "Mean " : "";
  return markdown_table(
      {{"Concurrency",
        [](const Row& row) { return row.concurrency ? std::to_string(*row.concurrency) : ""; }},
       {"Tokens in/out", &Row::workload},
       {"Requests", &Row::count},
       value_column("Total tok/s", metric::kTotalThroughput, 4),
       value_column("tok/s/GPU", metric::kPerGpu, 4),
       value_column(centre + "TTFT, ms", metric::kTtft, 4),
       value_column(centre + "TPOT, ms", metric::kTpot, 4),
       value_column("tok/s/user", metric::kInteractivity, 2),
       {"Baseline", [](const Row& row) { return escape_markdown(row.baseline); }},
       value_column("Throughput against it", metric::kBaselineThroughput, 2, "%"),
       value_column("Interactivity against it", metric::kBaselineInteractivity, 2, "%"),
       revision_column()},
      checked.speed);
}

std::string accuracy_table(const std::vector<Row>& rows) {
  if (rows.empty()) return {};
  std::vector<Column> columns{value_column("GSM8K", metric::kGsm8k, 2, "%"), {"Right", &Row::count}};
  for (const auto& [name, value] : rows.front().values) {
    if (name != metric::kGsm8k) columns.push_back(value_column(escape_markdown(name), name, 2));
  }
  columns.push_back(revision_column());
  return markdown_table(columns, rows);
}

Json rows_json(const std::vector<Row>& rows) {
  Json list = Json::array();
  for (const Row& row : rows) {
    Json& json = list.emplace_back(Json::object());
    json["revision"] = row.revision;
    if (row.concurrency) json["concurrency"] = *row.concurrency;
    if (!row.baseline.empty()) json["baseline"] = row.baseline;
    json["recorded"] = Json::array();
    for (const auto& [name, value] : row.values) {
      json[name] = value.value;
      if (value.recorded) json["recorded"].push_back(name);
    }
  }
  return list;
}

}  // namespace

std::string render_tables(const CheckedRecipe& checked) {
  const std::string tables = speed_table(checked) + accuracy_table(checked.accuracy);
  if (tables.empty()) return {};
  const Recipe& recipe = checked.recipe;
  const std::string name =
      recipe.cell.empty() ? recipe.name : fs::path(recipe.location.file).stem().string() + " " + recipe.name;
  return fmt::format("### {}: {} x {}\n\n{}", escape_markdown(name), checked.gpus,
                     escape_markdown(recipe.hardware), tables);
}

Json describe_recipe(const CheckedRecipe& checked) {
  const Recipe& recipe = checked.recipe;
  Json json = Json::object();
  json["file"] = recipe.location.file;
  json["name"] = recipe.name;
  json["hardware"] = recipe.hardware;
  json["arch"] = recipe.arch == nullptr ? Json() : Json(recipe.arch->name);
  json["gpus"] = checked.gpus;
  json["commands"] = recipe.commands.size();
  json["status"] = has_error(checked.findings) ? "fail" : "pass";
  json["speed"] = rows_json(checked.speed);
  json["accuracy"] = rows_json(checked.accuracy);
  return json;
}

}  // namespace wavecheck::recipe
