// Turns whatever becomes of a body into one verdict, for GoogleTest and for the runner.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "conformance/compare/compare.hpp"
#include "conformance/compare/poison.hpp"
#include "conformance/engine/project_root.hpp"
#include "conformance/testing/case_state.hpp"
#include "conformance/testing/settings.hpp"
#include "device/compiler/compiler.hpp"
#include "support/text.hpp"

namespace wavecheck::engine {
namespace {

std::string running_case_name() {
  const ::testing::TestInfo* test = ::testing::UnitTest::GetInstance()->current_test_info();
  if (test == nullptr) throw InputError("run_case works only inside a GoogleTest test");
  return fmt::format("{}.{}", test->test_suite_name(), test->name());
}

std::size_t count_forbidden_changes(const CaseState::Watched& input) {
  const Tensor now = input.storage.to_host();
  if (!input.may_change) return compare(now, input.before, Tolerance::exact()).mismatches;
  const std::size_t row = now.shape().back();
  std::size_t changes = 0;
  for (std::size_t i = 0, count = now.size(); i < count; ++i) {
    const bool is_padding = i % row < input.margin || i % row >= row - input.margin;
    if (is_padding && now.bits(i) != input.before.bits(i)) ++changes;
  }
  return changes;
}

void check_watched_inputs(CaseState& state) {
  for (const CaseState::Watched& input : state.watched) {
    const std::size_t changes = count_forbidden_changes(input);
    if (changes == 0) continue;
    const std::string place =
        input.may_change
            ? fmt::format("around '{}'", input.name)
            : fmt::format("in or around the input '{}'; if it may, upload it with inout()", input.name);
    state.fail("input-changed", FailureClass::WrongResult,
               fmt::format("a kernel changed {} {}", counted(changes, "element"), place), state.defined_at);
  }
}

void check_not_vacuous(CaseState& state) {
  const bool promises_outputs =
      state.contract.cuda || tolerance_for(state.contract.model, DType::F32) != Tolerance::exact();
  if (state.expectations == 0) {
    state.fail("vacuous", FailureClass::Unknown, "the case expects nothing", state.defined_at);
  } else if (promises_outputs && state.dump.metadata.empty() && !state.expects_refusal) {
    state.fail("vacuous", FailureClass::Unknown,
               "the case holds no output to its contract; call expect(), or make it behaviour_only()",
               state.defined_at);
  }
}

void collect_device_reports(CaseState& state) {
  // A fault explains the mismatches after it, so it goes first and gives the case its class.
  const std::size_t earlier = state.report.findings.size();
  for (Stream* stream : state.streams) {
    const ExecutionReport report = stream->take_report();
    state.report.device = to_string(stream->device().info().kind);
    state.report.approximate = state.report.approximate || !report.inexact_instructions.empty();
    for (const Finding& finding : report.findings) state.fail(finding);
    if (!report.completed && !has_error(report.findings)) state.obstacle = KernelFault().what();
  }
  std::ranges::rotate(state.report.findings, state.report.findings.begin() + earlier);
}

void keep_results(CaseState& state) {
  const ProgramOptions& options = program_options();
  if (::testing::Test::HasFailure() || state.dump.metadata.empty()) return;
  const std::string source = location_of(state.defined_at).file;
  if (!state.recorded.empty() && state.obstacle.empty())
    recordings_of(project_root() / source).replace(state.report.name, state.recorded);
  if (options.dump_folder.empty()) return;
  state.dump.metadata.insert({{"case", state.report.name}, {"source", source}});
  write_safetensors(options.dump_folder / (replace_all(state.report.name, "/", "-") + ".safetensors"),
                    state.dump);
}

void skip_case(CaseState& state, const Need& need) {
  if (::testing::Test::HasFailure()) return;
  state.report.failure_class = need.failure_class;
  state.report.message = need.reason;
  GTEST_SKIP() << need.reason << " [" << to_string(need.failure_class) << "]";
}

void judge_step(CaseState& state, const std::function<void()>& step) {
  try {
    step();
  } catch (const UnmetNeed& unmet) {
    skip_case(state, unmet.need);
  } catch (const Refusal& refusal) {
    state.fail("refused", refusal.failure_class(), refusal.what(), state.defined_at);
  } catch (const CompileError& error) {
    for (const Finding& finding : error.findings()) state.fail(finding);
  } catch (const KernelFault& fault) {
    state.obstacle = fault.what();
  } catch (const CannotJudge& error) {
    state.obstacle = error.what();
  } catch (const InputError& error) {
    state.obstacle = error.what();
  } catch (const std::exception& error) {
    state.fail("exception", FailureClass::Unknown, fmt::format("the case threw: {}", error.what()),
               state.defined_at);
  }
}

void run_body(CaseState& state, const std::function<void(Case&)>& body) {
  judge_step(state, [&] {
    Case test(state);
    body(test);
    check_watched_inputs(state);
    if (!::testing::Test::IsSkipped()) check_not_vacuous(state);
  });
  state.watched.clear();
  state.sp_group.reset();
  judge_step(state, [&] { collect_device_reports(state); });
}

/// A case may have passed only because a maximum or minimum swallowed the NaN in a tensor that nothing wrote.
void repeat_with_other_poison(CaseState& state, const std::function<void(Case&)>& body) {
  if (std::ranges::none_of(state.streams, &Stream::may_have_read_poison)) return;
  for (const auto poison : {high_poison_for, low_poison_for}) {
    if (::testing::Test::HasFailure() || ::testing::Test::IsSkipped() || !state.obstacle.empty()) return;
    const std::string& name = state.report.name;
    CaseState again{state.contract, state.defined_at, {.name = name}, Random(0, name), poison};
    run_body(again, body);
    state.obstacle = again.obstacle;
    if (!::testing::Test::HasFailure()) continue;
    state.fail(
        "uninitialized-read", FailureClass::WrongResult,
        "the case passes once, but fails when tensors from empty() start with other contents, as when a "
        "kernel reads one before writing it",
        state.defined_at);
    std::ranges::copy(again.report.findings, std::back_inserter(state.report.findings));
  }
}

}  // namespace

Location location_of(const std::source_location& where) {
  const int line = static_cast<int>(where.line());
  try {
    return {locate_source(project_root(), where.file_name()), line};
  } catch (const InputError&) {
    return {where.file_name(), line};
  }
}

void CaseState::fail(Finding finding) {
  if (finding.severity == Severity::Error) {
    const Location place = finding.location.file.empty() ? location_of(defined_at) : finding.location;
    ADD_FAILURE_AT(place.file.c_str(), place.line)
        << finding.message << " [" << finding.id << ", " << to_string(class_of(finding)) << "]";
  }
  report.findings.push_back(std::move(finding));
}

void CaseState::fail(const std::string& id, FailureClass failure_class, const std::string& message,
                     const std::source_location& where) {
  fail({id, Severity::Error, message, location_of(where), failure_class});
}

void run_case(const Contract& contract, const std::function<void(Case&)>& body, std::source_location where) {
  const std::string name = running_case_name();
  CaseState state{contract, where, {.name = name}, Random(0, name)};
  run_body(state, body);
  repeat_with_other_poison(state, body);
  judge_step(state, [&] {
    state.report.arch = chosen_device().arch->name;
    keep_results(state);
  });
  if (!state.obstacle.empty() && !::testing::Test::HasFailure()) {
    state.report.cannot_judge = true;
    state.report.message = state.obstacle;
    ADD_FAILURE_AT(location_of(where).file.c_str(), static_cast<int>(where.line()))
        << "cannot judge: " << state.obstacle;
  }
  send_case_report(state.report);
}

}  // namespace wavecheck::engine
