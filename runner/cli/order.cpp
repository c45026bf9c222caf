#include <fmt/core.h>

#include "runner/cli/test_flags.hpp"
#include "runner/execute/order_search.hpp"
#include "support/escape.hpp"
#include "support/json.hpp"

namespace wavecheck {
namespace {

std::string_view order_sentence(OrderVerdict verdict) {
  switch (verdict) {
    case OrderVerdict::Independent:
      return "passes both alone and in this order of its suite; --shuffle SEED tries another";
    case OrderVerdict::BrokenBy:
      return "passes alone, and fails after:";
    case OrderVerdict::DependsOn:
      return "fails alone, and passes only after:";
    case OrderVerdict::AlwaysFails:
      return "fails both alone and in this order of its suite";
    case OrderVerdict::Unstable:
      return "gave different outcomes for one order: it is flaky, or state outlives its process";
  }
  return {};
}

struct OrderCommand {
  void declare(Flags& flags) {
    flags.required("TEST", test, "The id of a test or case");
    where.declare(flags);
    flags.option("--shuffle SEED", settings.shuffle, "The seed of the shuffled run in which it failed");
    flags.duration("--timeout", settings.timeout, "For each test or case, such as 90 or 20m");
    flags.json(json);
  }

  ExitStatus run() {
    const Project project = where.open();
    test = as_test_id(test, project.manifest.root);
    const auto [finding, trials] = search_order(project, where.selection(project), settings, test);
    const bool fails_in_company = finding.verdict == OrderVerdict::BrokenBy;
    const std::string fails =
        command_for(project, fails_in_company ? finding.culprits : std::vector<std::string>());
    const std::string passes =
        command_for(project, fails_in_company ? std::vector<std::string>() : finding.culprits);
    if (json) {
      Json result = {{"test", test},
                     {"verdict", to_string(finding.verdict)},
                     {"culprits", finding.culprits},
                     {"trials", trials}};
      if (!finding.culprits.empty()) result.update({{"rerun", fails}, {"passes_with", passes}});
      print_json(result);
    } else {
      fmt::print("{}: {} {}\n", to_string(finding.verdict), escape_terminal(test),
                 order_sentence(finding.verdict));
      for (const std::string& culprit : finding.culprits) fmt::print("  {}\n", escape_terminal(culprit));
      if (!finding.culprits.empty())
        fmt::print("fails:  {}\npasses: {}\n", escape_terminal(fails), escape_terminal(passes));
    }
    if (finding.verdict == OrderVerdict::Unstable) return ExitStatus::CannotJudge;
    return finding.verdict == OrderVerdict::Independent ? ExitStatus::Ok : ExitStatus::Failed;
  }

  std::string command_for(const Project& project, const std::vector<std::string>& earlier) const {
    std::vector<std::string> command = where.run_command(project);
    for (const std::string& suite : where.suites) command.insert(command.end(), {"--suite", suite});
    if (!where.backend.empty()) command.insert(command.end(), {"--hw", where.backend});
    if (!earlier.empty()) command.insert(command.end(), {"--jobs", "1", "--batch"});
    if (!earlier.empty() && settings.shuffle)
      command.insert(command.end(), {"--shuffle", std::to_string(*settings.shuffle)});
    command.insert(command.end(), earlier.begin(), earlier.end());
    command.push_back(test);
    return shell_join(command);
  }

  std::string test;
  ProjectFlags where;
  RunSettings settings;
  bool json = false;
};

const bool order_registered =
    register_command<OrderCommand>("order", "Find the earlier test that breaks a test, or that it needs",
                                   "wavecheck order test/unit/test_dit_quant.py::test_forward");

}  // namespace
}  // namespace wavecheck
