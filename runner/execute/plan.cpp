#include "runner/execute/plan.hpp"

#include <fmt/core.h>

#include <utility>

#include "registry/history.hpp"
#include "support/digest.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

template <typename Texts>
void add_list(Digest& digest, const Texts& texts) {
  digest.add(std::to_string(texts.size()));
  for (const std::string& text : texts) digest.add(text);
}

void add_invocations(Digest& digest, const std::vector<Test>& tests) {
  const Entry* last = nullptr;
  for (const Test& test : tests) {
    if (std::exchange(last, test.entry) == test.entry) continue;
    digest.add(test.id).add(std::to_string(last->gpus));
    add_list(digest, last->command);
    add_list(digest, last->arguments);
    for (const auto& [name, value] : last->environment) digest.add(name).add(value);
  }
}

/// What the rules do, but not where they stand or why.
void add_rules(Digest& digest, const Policy& policy) {
  for (const Rule& rule : policy.rules()) {
    digest.add(describe_action(rule)).add(describe_archs(rule)).add(rule.rocm ? rule.rocm->text() : "");
    for (const auto* patterns : {&rule.tests, &rule.exceptions}) {
      digest.add(std::to_string(patterns->size()));
      for (const TestPattern& pattern : *patterns) digest.add(pattern.text());
    }
  }
}

}  // namespace

Workload::Workload(const Project& project, const Selection& selection,
                   const std::vector<std::string>& history)
    : tests_(select_tests(project.manifest, selection)) {
  if (!history.empty()) {
    const std::size_t learned =
        learn_estimates(tests_, read_result_folders(history), project.device.arch->name);
    log_info(fmt::format("the history gives the time of {} of {}", learned, counted(tests_.size(), "test")));
  }
  items_.reserve(tests_.size());
  for (const Test& test : tests_) {
    const bool runs = !test.disabled && project.skip_rule(test) == nullptr;
    items_.push_back({test.id, runs ? test.est_time : 0});
  }
}

void describe_plan(const std::vector<Test>& tests, const Split& split, int partition, RunHeader& header,
                   const Selection& selection, const Policy& policy) {
  Digest digest;
  add_invocations(digest, tests);
  add_rules(digest, policy);
  // The same Python files may have been asked for other cases.
  digest.add(selection.keyword);
  for (const IdFilter* filter : {&selection.wanted, &selection.unwanted})
    add_list(digest, filter->case_patterns());
  for (const auto& members : split) {
    digest.add(std::to_string(members.size()));
    for (const std::size_t index : members) {
      digest.add(tests[index].id);
      (&members == &split[partition] ? header.tests : header.other_tests).push_back(tests[index].id);
    }
  }
  header.plan = digest.hex();
  header.partition = partition;
  header.partitions = static_cast<int>(split.size());
}

}  // namespace wavecheck
