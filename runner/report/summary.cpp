#include "runner/report/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr std::string_view kNothingExecuted = "nothing-executed";

using RunGroup = std::vector<const RunRecord*>;

std::string some_of(const std::set<std::string>& names) {
  constexpr std::size_t kShown = 5;
  const auto shown_end = std::next(names.begin(), std::min(kShown, names.size()));
  return join({names.begin(), shown_end}, ", ") +
         (names.size() > kShown ? fmt::format(" and {} more", names.size() - kShown) : "");
}

/// Checks that the runs of one arch and suite are one plan, run once.
class PlanProof {
 public:
  PlanProof(const RunGroup& runs, Summary& summary) : runs_(runs), summary_(summary) {}

  void check(Coverage coverage) {
    check_agreement();
    if (coverage == Coverage::AllPartitions) check_partitions();
    check_missing(coverage);
    check_duplicates();
  }

  /// Among several runs, the others' passes would hide one that only skipped.
  void check_executed() {
    const auto has_executed = [](const RunRecord* run) {
      return std::ranges::any_of(run->results, was_executed, &Result::status);
    };
    if (std::ranges::none_of(runs_, has_executed))
      fault(std::string(kNothingExecuted), "nothing was executed", Severity::Warning);
  }

 private:
  void fault(const std::string& id, const std::string& message, Severity severity = Severity::Error) {
    const RunHeader& header = runs_.front()->header;
    const std::string group(trim(header.arch + " " + header.suite));
    summary_.findings.push_back({id, severity, group.empty() ? message : group + ": " + message});
  }

  void check_agreement() {
    const RunRecord& first = *runs_.front();
    const auto differing = [&](auto field) {
      return std::ranges::find_if(
          runs_, [&](const RunRecord* run) { return run->header.*field != first.header.*field; });
    };
    if (const auto other = differing(&RunHeader::plan); other != runs_.end()) {
      fault("mixed-plans", fmt::format("{} and {} come from different plans; every partition needs the same "
                                       "selection, count, skiplists and --history",
                                       first.file.string(), (*other)->file.string()));
    }
    if (const auto other = differing(&RunHeader::commit); other != runs_.end()) {
      fault("mixed-commits",
            fmt::format("{} tested commit '{:.12}' and {} tested '{:.12}'", first.file.string(),
                        first.header.commit, (*other)->file.string(), (*other)->header.commit));
    }
    if (const auto other = differing(&RunHeader::device); other != runs_.end()) {
      fault("mixed-devices",
            fmt::format("{} had the device '{}' and {} had '{}'; has a runner lost its GPU?",
                        first.file.string(), first.header.device, (*other)->file.string(),
                        (*other)->header.device),
            Severity::Warning);
    }
  }

  void check_partitions() {
    const int count = runs_.front()->header.partitions;
    std::map<int, int> present;
    for (const RunRecord* run : runs_) ++present[run->header.partition];
    std::set<std::string> absent;
    for (int index = 0; index < count; ++index) {
      if (present[index] > 1)
        fault("duplicate-partition",
              fmt::format("partition {}/{} is here {} times", index, count, present[index]));
      if (present[index] > 0) continue;
      absent.insert(fmt::format("{}/{}", index, count));
      summary_.missing_partitions.push_back(index);
    }
    if (!absent.empty()) fault("missing-partition", "missing partition " + some_of(absent));
  }

  void check_missing(Coverage coverage) {
    std::set<std::string> owed;
    for (const RunRecord* run : runs_) {
      owed.insert(run->header.tests.begin(), run->header.tests.end());
      if (coverage == Coverage::AllPartitions)
        owed.insert(run->header.other_tests.begin(), run->header.other_tests.end());
    }
    for (const RunRecord* run : runs_) {
      for (const std::string& id : run->finished_tests()) owed.erase(id);
      for (const Result& result : run->results) {
        if (result.status == Status::NotRun) owed.erase(result.id);
      }
    }
    summary_.missing.insert(summary_.missing.end(), owed.begin(), owed.end());
    if (!owed.empty())
      fault("missing-test",
            fmt::format("{} did not finish: {}", counted(owed.size(), "planned test"), some_of(owed)));
  }

  void check_duplicates() {
    std::set<std::string_view> seen;
    std::set<std::string> repeated;
    for (const RunRecord* run : runs_) {
      for (const Result& result : run->results) {
        if (!is_about_gpu(result) && !is_about_program(result) && !seen.insert(result.id).second)
          repeated.insert(result.id);
      }
    }
    summary_.duplicated.insert(summary_.duplicated.end(), repeated.begin(), repeated.end());
    if (!repeated.empty())
      fault("duplicate-test",
            fmt::format("{} ran more than once: {}", counted(repeated.size(), "test"), some_of(repeated)));
  }

  const RunGroup& runs_;
  Summary& summary_;
};

/// Files that were started, and whose cases all skipped or were not there.
std::vector<std::string> files_with_no_case_run(const RunRecord& run) {
  std::map<std::string, bool> executed;
  for (const Result& result : run.results) {
    const auto done = run.done.find(result.planned_id());
    if (done == run.done.end() || done->second == 0) continue;
    executed[done->first] |= was_executed(result.status) &&
                             std::ranges::count(result.findings, kNoCaseSeenFinding, &Finding::id) == 0;
  }
  std::vector<std::string> files;
  for (const auto& [file, any] : executed) {
    if (!any) files.push_back(file);
  }
  return files;
}

}  // namespace

Summary::Summary(std::vector<RunRecord> records, Coverage coverage) : runs(std::move(records)) {
  for (const Status status : all_statuses()) counts[status] = 0;
  std::map<std::pair<std::string, std::string>, RunGroup> groups;
  for (const RunRecord& run : runs) {
    groups[{run.header.arch, run.header.suite}].push_back(&run);
    if (run.lacks_header && run.results.empty()) {
      findings.push_back(
          {"empty-results", Severity::Error, "no run got as far as writing here", {run.file.string()}});
    } else if (run.lacks_header) {
      findings.push_back({"missing-plan",
                          Severity::Error,
                          "the `run` line is missing, so nothing shows that these are all the results",
                          {run.file.string()}});
    }
    for (const Result& result : run.results) {
      results.push_back(&result);
      ++counts[result.status];
    }
    std::ranges::move(files_with_no_case_run(run), std::back_inserter(idle_files));
  }
  for (const auto& [key, group] : groups) {
    PlanProof proof(group, *this);
    proof.check(coverage);
    if (groups.size() > 1) proof.check_executed();
  }
}

ExitStatus Summary::exit_status(bool allow_empty) const {
  ExitStatus status = has_error(findings) ? ExitStatus::Failed : ExitStatus::Ok;
  bool executed = false;
  for (const Result* result : results) {
    executed = executed || was_executed(result->status);
    if (fails_run(result->status)) status = worst(status, ExitStatus::Failed);
    if (result->status == Status::Error || result->status == Status::NotRun)
      status = worst(status, ExitStatus::CannotJudge);
    if (std::ranges::count(result->findings, kBadInputFinding, &Finding::id) > 0)
      status = ExitStatus::BadInput;
  }
  if (std::ranges::count(findings, kNothingExecuted, &Finding::id) > 0) executed = false;
  return executed || allow_empty ? status : worst(status, ExitStatus::CannotJudge);
}

std::map<FailureClass, std::vector<const Result*>> Summary::failures_by_class() const {
  std::map<FailureClass, std::vector<const Result*>> classes;
  for (const Result* result : results) {
    if (needs_attention(*result))
      classes[result->failure_class.value_or(FailureClass::Unknown)].push_back(result);
  }
  return classes;
}

std::string Summary::counts_text() const {
  std::vector<std::string> parts;
  for (const auto& [status, number] : counts) {
    if (number > 0) parts.push_back(fmt::format("{} {}", number, to_string(status)));
  }
  if (!missing.empty()) parts.push_back(fmt::format("{} missing", missing.size()));
  return parts.empty() ? "no results" : join(parts, ", ");
}

std::string Summary::devices_text() const {
  std::map<std::string, std::size_t> places;
  for (const Result* result : results) {
    if (was_executed(result->status)) ++places[where_it_ran(*result)];
  }
  std::vector<std::string> parts;
  parts.reserve(places.size());
  for (const auto& [place, number] : places) parts.push_back(fmt::format("{} on the {}", number, place));
  return parts.empty() ? "nothing was executed" : join(parts, ", ");
}

std::string where_it_ran(const Result& result) {
  if (result.device == "host") return result.device;
  return result.device == "emulator" ? result.arch + " emulator"
                                     : fmt::format("{} GPU ({})", result.arch, result.device);
}

std::string duration_text(double seconds) {
  if (seconds < 59.95) return fmt::format("{:.1f}s", seconds);
  const auto whole = static_cast<std::int64_t>(std::min(seconds + 0.5, 1e15));
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

void to_json(Json& json, const Summary& summary) {
  json = Json::object();
  for (const auto& [status, number] : summary.counts) json["counts"][std::string(to_string(status))] = number;
  json["missing"] = summary.missing;
  json["duplicated"] = summary.duplicated;
  json["missing_partitions"] = summary.missing_partitions;
  json["idle_files"] = summary.idle_files;
  json["findings"] = summary.findings;
  json["classes"] = Json::object();
  Json failures = Json::array();
  for (const auto& [cause, results] : summary.failures_by_class()) {
    json["classes"][std::string(to_string(cause))] = results.size();
    for (const Result* result : results) {
      Json& failure = failures.emplace_back(*result);
      failure.erase("type");
      failure.erase("output");
    }
  }
  json["failures"] = std::move(failures);
}

}  // namespace wavecheck
