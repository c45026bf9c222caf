#include <fmt/core.h>

#include "runner/cli/test_flags.hpp"
#include "runner/execute/pattern_checks.hpp"
#include "support/escape.hpp"
#include "support/json.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

Json listed_test(const Test& test) {
  Json json = {{"id", test.id},
               {"path", test.path},
               {"kind", to_string(test.entry->kind)},
               {"backend", test.backend},
               {"suite", test.suite},
               {"est_time", test.est_time},
               {"nightly", test.nightly},
               {"disabled", test.disabled.has_value()}};
  if (test.disabled) json["reason"] = *test.disabled;
  if (test.line > 0) json["line"] = test.line;
  return json;
}

std::string listed_line(const Test& test) {
  return escape_terminal(
      fmt::format("{}\t{}\t{}\t{:g}s{}{}", test.id, test.backend, test.suite, test.est_time,
                  test.nightly ? "\tnightly" : "",
                  test.disabled ? "\tdisabled: " + replace_all(*test.disabled, "\n", " ") : ""));
}

struct ListCommand {
  void declare(Flags& flags) {
    where.declare(flags);
    filter.declare(flags);
    flags.json(json);
  }

  ExitStatus run() const {
    const Project project = where.open();
    const Selection selection = filter.applied_to(where.selection(project), project);
    const std::vector<Test> tests = select_registrations(project.manifest, selection);
    check_exclusions(project.manifest, selection);
    if (json) {
      Json list = Json::array();
      for (const Test& test : tests) list.push_back(listed_test(test));
      print_json({{"tests", std::move(list)}});
      return ExitStatus::Ok;
    }
    for (const Test& test : tests) fmt::print("{}\n", listed_line(test));
    log_info(counted(tests.size(), "test"));
    return ExitStatus::Ok;
  }

  ProjectFlags where;
  FilterFlags filter;
  bool json = false;
};

const bool list_registered =
    register_command<ListCommand>("list", "List every test, disabled ones too",
                                  "wavecheck list --suite kernels\nwavecheck list --hw all --json");

}  // namespace
}  // namespace wavecheck
