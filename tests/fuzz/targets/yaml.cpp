// The YAML files that people write, but for launch files, and the CI scripts that workflows call.
#include "support/yaml.hpp"
#include "conformance/recipe/check.hpp"
#include "conformance/recipe/render.hpp"
#include "registry/manifest.hpp"
#include "registry/project/workflows.hpp"
#include "skiplists/audit/fix.hpp"
#include "skiplists/policy/explain.hpp"
#include "skiplists/policy/skiplist.hpp"
#include "support/json.hpp"
#include "tests/fuzz/target.hpp"
#include "triage/classify.hpp"

namespace wavecheck::fuzz {
namespace {

const lint::Config& default_lint_config() {
  static const lint::Config config = lint::Config::load(scratch_folder());
  return config;
}

void fuzz_manifest(const std::string& bytes) {
  parse_manifest(bytes, "wavecheck.yaml");
  if (const auto section = YamlNode::parse(bytes, "wavecheck.yaml").find("lint")) {
    lint::Config config = default_lint_config();
    config.apply(*section);
    config.archs_of_suite(config.fingerprint());
  }
}

void fuzz_skiplist(const std::string& bytes) {
  const Policy policy(parse_skiplist(bytes, "rules.yaml"));
  const PolicyTarget target{&require_arch("gfx942"), RocmVersion{7, 1}};
  policy.warnings(target, {20000});
  for (const Rule& rule : std::span(policy.rules()).first(std::min<std::size_t>(policy.rules().size(), 3))) {
    const Explanation explanation = explain(policy, rule.tests.at(0).text(), target);
    format_explanation(explanation, {20000});
    dump_json(explanation);
    if (const auto edited = edit_skiplist(bytes, {{&rule, std::nullopt}})) {
      require(parse_skiplist(*edited, "rules.yaml").size() + 1 == policy.rules().size(),
              "one rule is removed");
    }
    if (rule.action == RuleAction::Tolerance) edit_skiplist(bytes, {{&rule, Tolerance::within_ulp(7)}});
  }
}

void fuzz_triage_rules(const std::string& bytes) {
  const auto rules = triage::RuleSet::with_files({scratch_file("rules.yaml", bytes)});
  for (const triage::Rule& rule : rules.rules()) {
    if (!rule.builtin) triage::check_examples(rule, rules);
  }
}

void fuzz_recipe(const std::string& bytes) {
  static const recipe::FlagTable table;
  static const fs::path folder = [] {
    fs::copy(checkout() / "examples/recipes", scratch_folder() / "recipes");
    return scratch_folder() / "recipes";
  }();
  const recipe::Recipe loaded = recipe::load_recipe_file(scratch_file("recipes/recipe.yaml", bytes));
  const auto is_elsewhere = [](const fs::path& file) {
    return !file.empty() && file.parent_path() != folder;
  };
  for (const auto* runs : {&loaded.speed, &loaded.accuracy}) {
    for (const recipe::Run& run : *runs) {
      if (is_elsewhere(run.result) || (run.baseline && is_elsewhere(run.baseline->result))) return;
    }
  }
  const recipe::CheckedRecipe checked = recipe::check_recipe(loaded, table);
  recipe::render_tables(checked);
  dump_json(recipe::describe_recipe(checked));
}

void fuzz_flag_table(const std::string& bytes) {
  const recipe::FlagTable table({scratch_file("flags.yaml", bytes)});
  table.check(table.with_main_names({{"--tp", "8"}, {"--x-backend", "fa3"}, {"A", "1"}}),
              &require_arch("gfx950"));
}

Reader workflow_reader(const std::string& name, const std::string& path, const std::string& seeds) {
  return {name,
          [path](const std::string& bytes) { lint::read_workflow(path, bytes, default_lint_config()); },
          {seeds}};
}

}  // namespace

Target yaml_target() {
  return {"yaml",
          {"registry/manifest.cpp", "registry/facts/config.cpp", "registry/project/workflows.cpp",
           "skiplists/policy/skiplist.cpp", "skiplists/policy/rule.cpp", "triage/rules/rule_set.cpp",
           "conformance/recipe/recipe.*", "conformance/recipe/flag*.cpp", "conformance/recipe/topology.cpp"},
          {{"manifest", fuzz_manifest, {"wavecheck.yaml"}},
           {"skiplist", fuzz_skiplist, {"skiplists/*.yaml"}},
           {"triage-rules", fuzz_triage_rules, {"triage/rules/builtin/07-*.yaml"}},
           {"recipe", fuzz_recipe, {"examples/recipes/*.yaml"}},
           {"flag-table", fuzz_flag_table, {"conformance/recipe/data/flags.yaml"}},
           workflow_reader("workflow", ".github/workflows/pr-test-amd.yml", "examples/github-actions/*.yml"),
           workflow_reader("ci-script", "scripts/ci/amd/run.sh", "examples/slurm/*")}};
}

}  // namespace wavecheck::fuzz
