// What programs write for us: result folders, GoogleTest's output, benchmark results and the drivers' files.
#include <fcntl.h>

#include <pugixml.hpp>

#include "conformance/recipe/check.hpp"
#include "conformance/recipe/evidence.hpp"
#include "conformance/recipe/render.hpp"
#include "registry/gtest_program.hpp"
#include "registry/history.hpp"
#include "registry/partition.hpp"
#include "runner/execute/case_reports.hpp"
#include "runner/execute/gtest_text.hpp"
#include "runner/execute/session.hpp"
#include "runner/report/github.hpp"
#include "runner/report/junit.hpp"
#include "runner/report/terminal.hpp"
#include "runner/sglang/retry_scan.hpp"
#include "skiplists/audit/evidence.hpp"
#include "support/gpus.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "tests/fuzz/target.hpp"
#include "triage/input/results.hpp"
#include "triage/render/html.hpp"

namespace wavecheck::fuzz {
namespace {

void use_as_history(const std::vector<RunRecord>& runs) {
  for (const auto& [test, sightings] : gather_evidence(runs)) passes_now(sightings, 2);
  const Entry entry;
  std::vector<Test> tests;
  for (const std::string& id : runs[0].header.tests) tests.push_back({id, &entry, id});
  learn_estimates(tests, runs, "gfx942");
  std::vector<WorkItem> items;
  items.reserve(tests.size());
  for (const Test& test : tests) items.push_back({test.id, test.est_time});
  std::size_t dealt = 0;
  for (const auto& partition : balanced_split(items, 2)) dealt += partition.size();
  require(dealt == items.size(), "every test is in a partition");
}

void fuzz_results(const std::string& bytes) {
  const std::vector<RunRecord> runs = {read_run(scratch_file(kResultsFileName, bytes))};
  runs[0].finished_tests();
  use_as_history(runs);
  const Summary summary(runs, Coverage::AllPartitions);
  const bool any_failed =
      std::ranges::any_of(runs[0].results, [](const Result& result) { return fails_run(result.status); });
  require(!any_failed || summary.exit_status(true) != ExitStatus::Ok, "a failure fails the report");
  summary_text(summary, {});
  github_annotations(summary);
  require(github_step_summary(summary, 4000).size() <= 4000, "the step summary keeps to its size");
  require(pugi::xml_document().load_string(junit_xml(summary).c_str()), "the JUnit file is XML");
  dump_json(summary);
  const std::vector<triage::LogReport> logs = {triage::read_results(runs[0], triage::RuleSet::builtin())};
  triage::render_html(triage::find_causes(logs, {}), {});
}

struct ObservedResults final : SessionListener {
  void began(const std::string&) override {}
  void observed(const Test&, Result result) override { results.push_back(std::move(result)); }
  bool admit(const Test&, const std::string&) override { return true; }
  bool is_stopping() const override { return false; }

  std::vector<Result> results;
};

/// The length of the output chooses how it is cut into reads and how the program ends.
void fuzz_gtest_output(const std::string& bytes) {
  const Entry entry{.kind = EntryKind::Gtest};
  const Test tests[] = {{"p::A.One", &entry, "p"}, {"p::A.Two", &entry, "p"}, {"p::I/B.Case/0", &entry, "p"}};
  const Batch batch = {&tests[0], &tests[1], &tests[2]};
  const Project project;
  const RunSettings settings;
  const Selection selection;
  ObservedResults listener;
  const auto session = make_gtest_session({project, settings, selection, batch, listener, scratch_folder()});
  const std::size_t chunk = bytes.size() % 61 + 1;
  sglang::RetryScan retry;
  for (std::size_t at = 0; at < bytes.size(); at += chunk) {
    session->read(std::string_view(bytes).substr(at, chunk));
    retry.read(std::string_view(bytes).substr(at, chunk));
  }
  retry.advice();
  const ProcessEnd ends[] = {{}, {.exit_code = 1}, {.signal = 11}, {.timed_out = true}};
  const std::vector<Batch> rest = session->finish(ends[bytes.size() % std::size(ends)]);
  for (const Test& test : tests) {
    std::ptrdiff_t times = std::ranges::count(listener.results, test.id, &Result::id);
    for (const Batch& again : rest) times += std::ranges::count(again, &test);
    require(times == 1, "each case has one result or runs again");
  }
  for (const Batch& again : rest) require(again.size() < batch.size(), "less is left to do");
  require(contains(bytes, "[       OK ]") ||
              std::ranges::count(listener.results, Status::Pass, &Result::status) == 0,
          "no case passes without saying so");
}

void fuzz_case_reports(const std::string& bytes) {
  CaseReports reports(scratch_folder());
  const Descriptor file(open(reports.path().c_str(), O_WRONLY | O_CLOEXEC));
  write_all(file.get(), bytes);
  Result result{.id = "p::A.One", .status = Status::Fail};
  reports.apply("A.One", result);
  require(result.status != Status::Pass, "no report turns a failure into a pass");
  dump_json(result);
}

void fuzz_benchmark_results(const std::string& bytes) {
  static const recipe::FlagTable table;
  const fs::path file = scratch_file("benchmark.jsonl", bytes);
  recipe::Recipe claims{.hardware = "MI355X", .arch = &require_arch("MI355X"), .gpus = 8, .commands = {{}}};
  (recipe::holds_speed_results(file) ? claims.speed : claims.accuracy)
      .push_back({.result = file, .requests = 10, .line = 1});
  const recipe::CheckedRecipe checked = recipe::check_recipe(claims, table);
  recipe::render_tables(checked);
  dump_json(recipe::describe_recipe(checked));
}

/// The first line is a visibility variable, and the rest every file of a driver.
void fuzz_gpu_files(const std::string& bytes) {
  const std::string visible = bytes.substr(0, bytes.find('\n'));
  for (const char* file :
       {"amd/sys/class/kfd/kfd/topology/nodes/1/properties",
        "amd/sys/class/kfd/kfd/topology/nodes/1/mem_banks/0/properties", "amd/dev/dri/renderD128",
        "nvidia/proc/driver/nvidia/gpus/0/information", "nvidia/dev/nvidia0"}) {
    scratch_file(file, bytes);
  }
  for (const char* root : {"amd", "nvidia"}) {
    const std::vector<Gpu> gpus =
        filter_gpus(installed_gpus(scratch_folder() / root), {visible, visible, visible});
    for (const Gpu& gpu : gpus) find_arch(gpu.arch);
    if (!gpus.empty()) environment_for_gpus(gpus);
  }
}

}  // namespace

Target results_target() {
  return {
      "results",
      {"model/*.cpp", "runner/execute/gtest_*.cpp", "conformance/recipe/evidence.cpp", "support/gpus.cpp"},
      {{"results", fuzz_results},
       {"gtest-output", fuzz_gtest_output},
       {"gtest-listing",
        [](const std::string& bytes) {
          parse_gtest_listing(bytes);
          parse_gtest_json_listing(bytes);
        }},
       {"gtest-report", [](const std::string& bytes) { parse_gtest_report(bytes); }},
       {"case-reports", fuzz_case_reports},
       {"benchmark-results", fuzz_benchmark_results, {"examples/recipes/*.json*"}},
       {"gpu-files", fuzz_gpu_files}}};
}

}  // namespace wavecheck::fuzz
