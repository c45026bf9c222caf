#include "runner/execute/plan.hpp"
#include "runner/execute/pattern_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "registry/partition_index.hpp"
#include "runner/cli/test_flags.hpp"
#include "runner/report/summary.hpp"
#include "support/escape.hpp"
#include "support/json.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr std::size_t kLargestGithubMatrix = 256;

std::vector<Finding> partitions_over_budget(const Workload& work, const Split& split, double budget) {
  std::vector<Finding> findings;
  for (std::size_t index = 0; index < split.size(); ++index) {
    const double seconds = total_seconds(work.items(), split[index]);
    if (seconds <= budget + 1e-3) continue;
    const WorkItem& longest = work.items()[std::ranges::max(
        split[index], {}, [&](std::size_t item) { return work.items()[item].seconds; })];
    const std::string advice = longest.seconds > budget ? fmt::format("{} alone takes {}", longest.name,
                                                                      duration_text(longest.seconds))
                                                        : "use more partitions, or leave out --partitions";
    findings.push_back({"over-budget", Severity::Warning,
                        fmt::format("partition {} is estimated at {}, over the budget of {}; {}", index,
                                    duration_text(seconds), duration_text(budget), advice)});
  }
  return findings;
}

Json plan_json(const Workload& work, const Split& split, const std::vector<Finding>& findings) {
  Json partitions = Json::array();
  Json disabled = Json::array();
  for (std::size_t index = 0; index < split.size(); ++index) {
    Json ids = Json::array();
    for (const std::size_t item : split[index])
      (work.tests()[item].disabled ? disabled : ids).push_back(work.tests()[item].id);
    partitions.push_back({{"index", index},
                          {"seconds", total_seconds(work.items(), split[index])},
                          {"tests", std::move(ids)}});
  }
  return {{"partitions", std::move(partitions)}, {"disabled", std::move(disabled)}, {"findings", findings}};
}

Json github_matrix(const Split& split) {
  if (split.size() > kLargestGithubMatrix) {
    throw InputError(fmt::format("GitHub Actions takes at most {} jobs in a matrix, and this plan has {}",
                                 kLargestGithubMatrix, split.size()));
  }
  Json jobs = Json::array();
  for (std::size_t index = 0; index < split.size(); ++index) {
    jobs.push_back({{"index", index}, {"partition", fmt::format("{}/{}", index, split.size())}});
  }
  return {{"include", std::move(jobs)}};
}

void print_plan(const Workload& work, const Split& split) {
  for (std::size_t index = 0; index < split.size(); ++index) {
    fmt::print("partition {}/{}: {}, {}\n", index, split.size(), counted(split[index].size(), "test"),
               duration_text(total_seconds(work.items(), split[index])));
    for (const std::size_t item : split[index]) {
      const Test& test = work.tests()[item];
      const double seconds = work.items()[item].seconds;
      fmt::print("  {:>7}  {}\n", seconds < test.est_time ? "skip" : duration_text(seconds),
                 escape_terminal(test.id));
    }
  }
}

struct PlanCommand {
  void declare(Flags& flags) {
    where.declare(flags);
    filter.declare(flags);
    flags.option("--partitions N", partitions, "How many (default: the fewest that keep to --budget)");
    flags.duration("--budget", budget, "The time that a partition may take, such as 2700 or 45m");
    flags.option("--history DIR...", history, "Result folders whose times replace the estimates");
    flags.flag("--matrix", matrix, "Print a GitHub Actions matrix");
    flags.json(json);
  }

  ExitStatus run() const {
    if (!partitions && !budget) throw InputError("give --partitions, --budget or both");
    if (partitions) check_partition_count(*partitions);
    const double limit = budget.value_or(HUGE_VAL);
    const Project project = where.open();
    const Selection selection = filter.applied_to(where.selection(project), project);
    const Workload work(project, selection, history);
    check_exclusions(project.manifest, selection);
    const Split split =
        balanced_split(work.items(), partitions ? *partitions : partitions_for_budget(work.items(), limit));
    const std::vector<Finding> findings = partitions_over_budget(work, split, limit);
    for (const Finding& finding : findings) log_warning(escape_terminal(finding.message));
    if (matrix) {
      fmt::print("{}\n", dump_json(github_matrix(split)));
    } else if (json) {
      print_json(plan_json(work, split, findings));
    } else {
      print_plan(work, split);
    }
    return ExitStatus::Ok;
  }

  ProjectFlags where;
  FilterFlags filter;
  std::optional<int> partitions;
  std::optional<double> budget;
  std::vector<std::string> history;
  bool matrix = false;
  bool json = false;
};

const bool plan_registered =
    register_command<PlanCommand>("plan", "Split tests into partitions of equal length",
                                  "wavecheck plan --suite kernels --partitions 4\nwavecheck plan --budget "
                                  "45m --history last-results --matrix");

}  // namespace
}  // namespace wavecheck
