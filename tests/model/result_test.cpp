#include <cmath>

#include "model/case_report.hpp"
#include "model/result_folder.hpp"
#include "support/json.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

TEST(ResultFolder, ReadsBackWhatWasWritten) {
  const Workspace workspace;
  const Result written{.id = "t.py::a",
                       .parent = "t.py",
                       .status = Status::Skip,
                       .seconds = 1.5,
                       .failure_class = FailureClass::GpuFault,
                       .location = {"t.py", 3},
                       .arch = "gfx950",
                       .findings = {{"race", Severity::Error, "lanes"}},
                       .measurements = {{.name = "out",
                                         .budget = Tolerance::within_ulp(2),
                                         .budget_used = HUGE_VAL,
                                         .zeros_pass = false}},
                       .rule = {"rules.yaml", 9},
                       .probe = Status::Crash,
                       .attempts = 2,
                       .partition = 1};
  ResultWriter writer(workspace.path() / "deep/out");
  writer.start({.arch = "gfx950", .partition = 1, .partitions = 2, .tests = {"t.py"}});
  writer.append(written);
  EXPECT_FALSE(read_run(writer.file()).finished_tests().contains("t.py"));
  writer.append_done("t.py", 4);
  const std::vector<RunRecord> runs = read_result_folders({workspace.path(), writer.file()});
  ASSERT_EQ(runs.size(), 1U);
  EXPECT_EQ(dump_json(runs[0].results.at(0)), dump_json(written));
  EXPECT_EQ(runs[0].results[0].measurements.at(0).budget_used, HUGE_VAL);
  EXPECT_THAT(runs[0].finished_tests(), testing::Contains("t.py"));
}

TEST(ResultFolder, KeepsAWholeLastLineThatLacksItsEnd) {
  const Workspace workspace;
  ResultWriter(workspace.path()).start({.tests = {"a", "b"}});
  workspace.write("results.jsonl",
                  workspace.read("results.jsonl") + R"({"type":"result","id":"a","status":"fail"})");
  ResultWriter resumed(workspace.path());
  resumed.append({.id = "b", .status = Status::Pass});
  EXPECT_EQ(read_run(resumed.file()).results.size(), 2U);
}

TEST(ResultFolder, IgnoresOnlyALastLineThatWasCutShort) {
  const Workspace workspace;
  const std::string good = "{\"type\":\"result\",\"id\":\"a\",\"status\":\"pass\"}\r\n";
  const auto error_in = [&](const std::string& text) {
    return input_error_of([&] { read_run(workspace.write("results.jsonl", text)); });
  };
  EXPECT_EQ(
      read_run(workspace.write("results.jsonl", "\xEF\xBB\xBF" + good + "\n{\"type\":\"res")).results.size(),
      1U);
  EXPECT_THAT(error_in("{\"type\":\"res\n" + good), HasSubstr("results.jsonl:1: invalid JSON"));
  EXPECT_THAT(error_in(good + R"({"type":"result","id":"b","status":"pas"})"),
              HasSubstr(":2: unknown status 'pas'; did you mean 'pass'?"));
  EXPECT_THAT(error_in(R"({"type":"result","id":1,"status":"pass"})"),
              HasSubstr(":1: not a line of results"));
  EXPECT_THAT(error_in(R"({"type":"reslt","id":"a","status":"fail"})"), HasSubstr("did you mean 'result'?"));
  EXPECT_THAT(error_in(R"({"type":"run","version":2})"), HasSubstr("version 2 is not supported"));
}

TEST(CaseReport, NeverImprovesAVerdict) {
  const auto after = [](Status status, const CaseReport& report) {
    Result result{.status = status};
    apply_case_report(report, result);
    return result.status;
  };
  EXPECT_EQ(after(Status::Fail, {}), Status::Fail);
  EXPECT_EQ(after(Status::Pass, {.findings = {{"race", Severity::Error, "lanes"}}}), Status::Fail);
  EXPECT_EQ(after(Status::Pass, {.cannot_judge = true}), Status::Error);
  EXPECT_EQ(after(Status::Crash, {.cannot_judge = true}), Status::Crash);
}

TEST(ResultFolder, AResultIsNotDroppedNorItsNumbersCutShort) {
  const Workspace files;
  const auto read = [&](const std::string& fields) {
    return read_run(files.write("r", R"({"type":"result","status":"fail",)" + fields + "}\n"));
  };
  const auto error_for = [&](const std::string& fields) { return input_error_of([&] { read(fields); }); };
  EXPECT_THAT(error_for(R"("id":"")"), HasSubstr("r:1: the result's id is empty"));
  EXPECT_THAT(error_for(R"("id":"a","partition":4294967296)"), HasSubstr("to 2147483647, found 4294967296"));
  EXPECT_THAT(error_for(R"("id":"a","line":1e300)"), HasSubstr("expected a whole number"));
  EXPECT_THAT(error_for(R"("id":"a","measurements":[{"budget":{"ulp":-1}}])"), HasSubstr("found -1"));
  EXPECT_EQ(read(R"("id":"a","line":3.0)").results.at(0).location.line, 3);
  EXPECT_EQ(read(R"("id":"a","seconds":-5)").results.at(0).seconds, 0);
}

}  // namespace
}  // namespace wavecheck::test
