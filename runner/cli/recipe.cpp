#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "conformance/recipe/cookbook.hpp"
#include "conformance/recipe/render.hpp"
#include "runner/cli/command.hpp"
#include "support/escape.hpp"
#include "support/json.hpp"
#include "support/log.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

class RecipeCommand {
 public:
  void declare(Flags& flags) {
    flags.required("FILE", paths_, "Recipe files (.yaml), cookbook configs (.jsx), or folders of them");
    flags.option("--cell KEY=GLOB", cell_,
                 "Only the cookbook cells with these values, as in hw=mi3*,strategy=balanced");
    flags.option("--result FILE", results_,
                 "A raw result to hold one cookbook cell's figures against; repeatable");
    flags.option("--flag-table FILE", tables_, "A file of further aliases and rules for flags; repeatable");
    flags.duration("--timeout", timeout_, "For Node to evaluate one config (default: 20s)");
    flags.arch(arch_, "Only the recipes and cells for this arch or product");
    flags.json(json_);
  }

  ExitStatus run() {
    const recipe::FlagTable table({tables_.begin(), tables_.end()});
    const std::vector<fs::path> files = list_files();
    std::vector<Outcome> outcomes(files.size());
    parallel_for(files.size(),
                 [&](std::size_t index, unsigned) { outcomes[index] = check_file(files[index], table); });

    Outcome all;
    for (Outcome& outcome : outcomes) {
      all.status = worst(all.status, outcome.status);
      std::ranges::move(outcome.recipes, std::back_inserter(all.recipes));
      std::ranges::move(outcome.findings, std::back_inserter(all.findings));
    }
    if (all.recipes.empty() && all.status == ExitStatus::Ok)
      throw InputError("no recipe or cookbook cell was selected");
    json_ ? print_as_json(all) : print_as_text(all);
    return all.status;
  }

 private:
  struct Outcome {
    std::vector<recipe::CheckedRecipe> recipes;
    std::vector<Finding> findings;
    ExitStatus status = ExitStatus::Ok;
  };

  std::vector<fs::path> list_files() const {
    std::vector<fs::path> files;
    std::set<fs::path> seen;
    for (const fs::path path : paths_) {
      const bool folder = fs::is_directory(path);
      for (const fs::path& name : folder ? expand_glob(path, "**/*") : std::vector{path}) {
        if (folder && !recipe::is_cookbook_file(name) && name.extension() != ".yaml" &&
            name.extension() != ".yml")
          continue;
        const fs::path file = recipe::config_of(folder ? path / name : name);
        if (seen.insert(file).second) files.push_back(file);
      }
    }
    if (!results_.empty() && (files.size() != 1 || !recipe::is_cookbook_file(files.front()))) {
      throw InputError("--result goes with one cookbook config; a recipe file names its own results");
    }
    return files;
  }

  bool is_selected(const recipe::Recipe& recipe) const {
    if (arch_ != nullptr && recipe.arch != arch_) return false;
    if (cell_.empty() || recipe.cell.empty()) return true;
    return std::ranges::all_of(split(cell_, ','), [&](std::string_view term) {
      const std::size_t equals = term.find('=');
      if (equals == std::string_view::npos)
        throw InputError("--cell takes key=value pairs, as in hw=mi355x,quant=fp8");
      const auto value = recipe.cell.find(std::string(trim(term.substr(0, equals))));
      return value != recipe.cell.end() &&
             glob_matches(to_lower(trim(term.substr(equals + 1))), to_lower(value->second));
    });
  }

  std::vector<recipe::Recipe> load(const fs::path& file) const {
    auto recipes = recipe::load_recipes(file, timeout_.value_or(recipe::kDefaultNodeSeconds));
    if (!recipes) {
      log_info(file.string() + " exports no config, and is passed over");
      return {};
    }
    std::erase_if(*recipes, [&](const recipe::Recipe& recipe) { return !is_selected(recipe); });
    if (!results_.empty() && recipes->size() != 1) {
      throw InputError({file.string()},
                       fmt::format("--result needs --cell to select one cell, not {}", recipes->size()));
    }
    for (const std::string& result : results_) recipe::attach_results(recipes->front(), result);
    return std::move(*recipes);
  }

  /// One bad file does not hide the findings of the others.
  Outcome check_file(const fs::path& file, const recipe::FlagTable& table) const {
    Outcome outcome;
    try {
      for (recipe::Recipe& recipe : load(file)) {
        const recipe::CheckedRecipe& checked =
            outcome.recipes.emplace_back(recipe::check_recipe(std::move(recipe), table));
        std::ranges::copy(checked.findings, std::back_inserter(outcome.findings));
      }
      if (has_error(outcome.findings)) outcome.status = ExitStatus::Failed;
    } catch (const InputError& error) {
      log_error(error.what());
      outcome.findings.push_back({"bad-input", Severity::Error, error.cause(), error.location()});
      outcome.status = ExitStatus::BadInput;
    } catch (const CannotJudge& error) {
      log_error(error.what());
      outcome.findings.push_back({"not-checked", Severity::Error, error.what()});
      outcome.status = ExitStatus::CannotJudge;
    }
    return outcome;
  }

  static void print_as_json(const Outcome& all) {
    Json json = Json::object();
    json["findings"] = all.findings;
    json["recipes"] = Json::array();
    for (const recipe::CheckedRecipe& checked : all.recipes)
      json["recipes"].push_back(recipe::describe_recipe(checked));
    print_json(json);
  }

  static void print_as_text(const Outcome& all) {
    std::string text;
    for (const recipe::CheckedRecipe& checked : all.recipes) text += recipe::render_tables(checked);
    for (const recipe::CheckedRecipe& checked : all.recipes) {
      for (const Finding& finding : checked.findings) text += to_string(finding) + "\n";
    }
    const auto count = [&](Severity severity) {
      return std::ranges::count(all.findings, severity, &Finding::severity);
    };
    fmt::print("{}{} checked: {}, {}\n", escape_terminal(text), counted(all.recipes.size(), "recipe"),
               counted(count(Severity::Error), "error"), counted(count(Severity::Warning), "warning"));
  }

  std::vector<std::string> paths_;
  std::vector<std::string> results_;
  std::vector<std::string> tables_;
  std::string cell_;
  std::optional<double> timeout_;
  const Arch* arch_ = nullptr;
  bool json_ = false;
};

const bool recipe_registered = register_command<RecipeCommand>(
    "recipe", "Check serving recipes: flags against hardware, and figures against their evidence",
    "wavecheck recipe examples/recipes/glm-5.3-flash-mi355x.yaml");

}  // namespace
}  // namespace wavecheck
