#include "skiplists/audit/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "registry/lint/rules.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

using lint::ArchSet;
using lint::PythonFile;

bool is_skipped_on_cuda(const Policy& policy, const std::string& id) {
  return std::ranges::all_of(select_archs("cuda").archs, [&](const Arch* arch) {
    return policy.decide(id, {arch}).has(RuleAction::Skip);
  });
}

/// A skip that leaves the file no test on this arch.
const lint::SourceWaiver* total_skip(const PythonFile& file, ArchSet arch) {
  if ((file.facts->archs_without_tests & arch) == 0) return nullptr;
  const auto skip = std::ranges::find_if(file.facts->waivers, [&](const lint::SourceWaiver& waiver) {
    return waiver.action == lint::SkipAction::Skip && (waiver.archs & arch) != 0;
  });
  return skip != file.facts->waivers.end() ? &*skip : nullptr;
}

class CoverageMeter {
 public:
  CoverageMeter(const lint::Snapshot& snapshot, const lint::Config& config, const Policy& policy)
      : snapshot_(snapshot), config_(config), policy_(policy), rocm_(current_rocm_version()) {}

  void find_cuda_only_needs(const std::map<std::string, std::set<std::string>>& suites) {
    std::vector<lint::FileIndex> files;
    for (const auto& [suite, ids] : suites) {
      for (const std::string& id : ids) {
        if (const PythonFile* file = snapshot_.find_python(id))
          files.push_back(file - snapshot_.python.data());
      }
    }
    lint::Program program(snapshot_, config_, {});
    for (const auto& [file, package] : lint::cuda_only_needs(program, files))
      needs_[snapshot_.python[file].path] = package;
  }

  void add(const std::string& id, CoverageRow& row) const {
    ++row.on_cuda;
    const Decision decision = policy_.decide(id, {row.arch, rocm_});
    const PythonFile* file = snapshot_.find_python(id);
    const ArchSet arch = lint::to_arch_set({row.arch});
    if (decision.has(RuleAction::Skip)) {
      row.gaps.push_back({id, "skip rule", decision.action->reason});
    } else if (std::optional<CoverageGap> gap = file != nullptr ? gap_of(*file, arch) : std::nullopt) {
      row.gaps.push_back(std::move(*gap));
    } else {
      const auto applies = [&](const lint::SourceWaiver& waiver) { return (waiver.archs & arch) != 0; };
      if (decision.action != nullptr || decision.tolerance != nullptr ||
          (file != nullptr && std::ranges::any_of(file->facts->waivers, applies)))
        ++row.partly_waived;
    }
  }

 private:
  std::optional<CoverageGap> gap_of(const PythonFile& file, ArchSet arch) const {
    std::optional<CoverageGap> unregistered =
        file.is_registered ? registration_gap(file, arch) : std::nullopt;
    if (unregistered && unregistered->cause == "disabled") return unregistered;
    if (const lint::SourceWaiver* skip = total_skip(file, arch))
      return CoverageGap{file.path, "skipped in code", skip->reason};
    if (const auto need = needs_.find(file.path); need != needs_.end())
      return CoverageGap{file.path, "needs " + need->second, ""};
    return unregistered;
  }

  std::optional<CoverageGap> registration_gap(const PythonFile& file, ArchSet arch) const {
    CoverageGap gap{file.path, "not registered", ""};
    for (const python::Registration& registration : file.facts->registry.file.registrations) {
      if (registration.backend != "amd") continue;
      if ((config_.archs_of_suite(registration.suite) & arch) == 0) {
        if (gap.detail.empty() && !registration.disabled)
          gap = {file.path, "other arch only", registration.suite};
      } else if (registration.disabled) {
        gap = {file.path, "disabled", *registration.disabled};
      } else if (!lint::is_dispatched(registration, snapshot_) && !snapshot_.workflows.runs_file(file.path)) {
        gap = {file.path, "undispatched", registration.suite};
      } else {
        return std::nullopt;
      }
    }
    return gap;
  }

  const lint::Snapshot& snapshot_;
  const lint::Config& config_;
  const Policy& policy_;
  std::optional<RocmVersion> rocm_;
  std::map<std::string, std::string> needs_;
};

std::string summarize_gaps(const std::vector<CoverageGap>& gaps) {
  std::map<std::string, int> counts;
  for (const CoverageGap& gap : gaps) ++counts[gap.cause];
  std::vector<std::pair<int, std::string>> ranked;
  ranked.reserve(counts.size());
  for (const auto& [cause, count] : counts) ranked.emplace_back(-count, cause);
  std::ranges::sort(ranked);
  std::vector<std::string> parts(ranked.size());
  std::ranges::transform(ranked, parts.begin(),
                         [](const auto& entry) { return fmt::format("{} {}", -entry.first, entry.second); });
  return join(parts, ", ");
}

}  // namespace

std::vector<CoverageRow> measure_coverage(const lint::Snapshot& snapshot, const lint::Config& config,
                                          const Policy& policy, const KnownTests& tests,
                                          const std::vector<const Arch*>& archs) {
  std::map<std::string, std::set<std::string>> suites;
  for (const auto& [id, suite] : tests.suites()) {
    if (!suite.empty() && !is_skipped_on_cuda(policy, id)) suites[suite].insert(id);
  }
  for (const PythonFile& file : snapshot.python) {
    for (const python::Registration& registration : file.facts->registry.file.registrations) {
      const bool runs_on_cuda =
          file.is_registered && registration.backend == "cuda" && !registration.disabled;
      if (runs_on_cuda && !is_skipped_on_cuda(policy, file.path))
        suites[registration.suite].insert(file.path);
    }
  }
  CoverageMeter meter(snapshot, config, policy);
  meter.find_cuda_only_needs(suites);
  std::vector<CoverageRow> rows;
  for (const auto& [suite, ids] : suites) {
    for (const Arch* arch : archs) {
      CoverageRow& row = rows.emplace_back(CoverageRow{suite, arch});
      for (const std::string& id : ids) meter.add(id, row);
    }
  }
  return rows;
}

std::string format_coverage(const std::vector<CoverageRow>& rows) {
  std::size_t width = std::string_view("Suite").size();
  for (const CoverageRow& row : rows) width = std::max(width, row.suite.size());
  const auto line = [&](const auto&... cells) {
    return std::string(trim(fmt::format("{1:<{0}}  {2:<7}  {3:>5}  {4:>5}  {5:>6}  {6}", width, cells...))) +
           "\n";
  };
  std::string text = line("Suite", "Arch", "CUDA", "AMD", "Waived", "Missing on AMD");
  for (const CoverageRow& row : rows)
    text += line(row.suite, row.arch->name, row.on_cuda, row.on_cuda - row.gaps.size(), row.partly_waived,
                 summarize_gaps(row.gaps));
  return text;
}

void to_json(Json& json, const CoverageRow& row) {
  json = Json::object();
  json["suite"] = row.suite;
  json["arch"] = row.arch->name;
  json["on_cuda"] = row.on_cuda;
  json["on_amd"] = row.on_cuda - row.gaps.size();
  json["partly_waived"] = row.partly_waived;
  json["missing"] = Json::array();
  for (const auto& [test, cause, detail] : row.gaps) {
    Json& gap = json["missing"].emplace_back();
    gap["test"] = test;
    gap["cause"] = cause;
    if (!detail.empty()) gap["detail"] = detail;
  }
}

}  // namespace wavecheck
