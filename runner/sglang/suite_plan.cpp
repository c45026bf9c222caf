#include "runner/sglang/suite_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "registry/partition_index.hpp"
#include "registry/sglang_tree.hpp"
#include "runner/sglang/python_text.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck::sglang {
namespace {

std::string backend_name(std::string backend) {
  for (char& letter : backend) letter = static_cast<char>(std::toupper(letter));
  return backend;
}

void check_partition_flags(const SuiteRequest& request) {
  if (request.partition.has_value() != request.partitions.has_value()) {
    throw InputError("--auto-partition-id and --auto-partition-size must be specified together.");
  }
  if (!request.partitions) return;
  if (*request.partitions <= 0) throw InputError("--auto-partition-size must be positive.");
  check_partition_count(*request.partitions);
  if (*request.partition < 0 || *request.partition >= *request.partitions) {
    throw InputError(fmt::format("--auto-partition-id must be in range [0, {}), but got {}",
                                 *request.partitions, *request.partition));
  }
}

class SuitePlanner {
 public:
  SuitePlanner(const fs::path& root, const Entry& entry, const SuiteRequest& request)
      : root_(root), request_(request), lists_(read_sglang_suite_lists(root)) {
    try {
      all_ = discover(root, entry);
    } catch (const InputError& error) {
      throw RegistryError(error.what());
    }
    for (const std::string_view name : split(request.suite, ',')) {
      if (!trim(name).empty()) suites_.emplace_back(trim(name));
    }
  }

  SuitePlan plan() {
    check_backend();
    check_registered_suites();
    for (const std::string& suite : suites_) warn_if_unknown(suite);
    choose_files();
    if (!request_.only_file_list.empty()) keep_listed_files();
    if (plan_.files.empty() && plan_.warnings.empty())
      plan_.warnings.push_back(
          fmt::format("NO TEST WILL RUN for suite '{}': {}", request_.suite, why_empty()));
    partition();
    describe_choice();
    return std::move(plan_);
  }

 private:
  std::string full_path(const Test& test) const { return root_ / test.path; }

  void check_backend() const {
    std::set<std::string> known = lists_.backends;
    if (known.empty()) known = {"amd", "cpu", "cuda", "mlx", "musa", "npu", "xpu"};  // run_suite.py is gone
    for (const Test& test : all_) known.insert(test.backend);
    if (known.contains(request_.backend)) return;
    throw InputError(fmt::format("--hw: invalid choice '{}'{}", request_.backend,
                                 suggest(request_.backend, {known.begin(), known.end()})));
  }

  void check_registered_suites() const {
    std::string faults;
    for (const Test& test : all_) {
      if (!lists_.checked_backends.contains(test.backend) || lists_.lists(test.backend, test.suite)) continue;
      faults += fmt::format("\n  {}: backend={}, suite='{}'", full_path(test), backend_name(test.backend),
                            test.suite);
    }
    if (!faults.empty()) throw RegistryError("Tests registered to invalid suites:" + faults);
  }

  void warn_if_unknown(const std::string& suite) {
    std::set<std::string> registered;
    bool has_matching_cadence = false;
    for (const Test& test : all_) {
      if (test.backend != request_.backend) continue;
      registered.insert(test.suite);
      has_matching_cadence =
          has_matching_cadence || (test.suite == suite && test.nightly == request_.nightly);
    }
    if (lists_.suites.empty() ? !registered.contains(suite) : !lists_.lists(request_.backend, suite)) {
      plan_.text +=
          fmt::format("Warning: Unknown suite {} for backend {}\n", suite, backend_name(request_.backend));
    }
    if (has_matching_cadence) return;
    plan_.warnings.push_back(
        registered.contains(suite)
            ? fmt::format("NO TEST WILL RUN for suite '{}': {} --nightly", suite,
                          request_.nightly ? "drop" : "add")
            : fmt::format("NO TEST WILL RUN for the unknown suite '{}': no file registers it for {}{}", suite,
                          request_.backend, suggest(suite, {registered.begin(), registered.end()})));
  }

  void choose_files() {
    for (const Test& test : all_) {
      if (test.backend != request_.backend || test.nightly != request_.nightly ||
          std::ranges::count(suites_, test.suite) == 0)
        continue;
      (test.disabled ? disabled_ : plan_.files).push_back(test);
    }
  }

  /// The list's paths may be absolute, or relative to the root or to test/.
  void keep_listed_files() {
    std::set<fs::path> listed;
    const std::string text = replace_all(read_text(request_.only_file_list), "\\", "/");
    for (const std::string_view line : split_lines(text)) {
      const std::string_view path = trim(line.substr(0, line.find("::")));
      listed.insert({(root_ / path).lexically_normal(), (root_ / "test" / path).lexically_normal()});
    }
    if (trim(text).empty())
      plan_.text += fmt::format("Warning: empty only-file list: {}\n", request_.only_file_list);
    const std::size_t before = plan_.files.size();
    std::erase_if(plan_.files, [&](const Test& test) { return !listed.contains(full_path(test)); });
    plan_.text += fmt::format("Precision filter (--only-file-list {}): {} -> {} test file(s)\n",
                              request_.only_file_list, before, plan_.files.size());
  }

  std::string_view why_empty() const {
    if (!request_.only_file_list.empty()) return "--only-file-list names none of its enabled files";
    return disabled_.empty() ? "that names no suite" : "all its files are disabled";
  }

  /// A file that is missing or malformed gives none, as in the original.
  std::map<std::string, double> live_estimates() const {
    std::map<std::string, double> estimates;
    if (!request_.partition_model_file) return estimates;
    try {
      const Json model = parse_json(read_text(*request_.partition_model_file), {});
      for (const std::string& suite : suites_)
        estimates.merge(model.at("est").value(suite, std::map<std::string, double>()));
    } catch (const std::exception&) {
      estimates.clear();
    }
    return estimates;
  }

  void partition() {
    plan_.split.emplace_back();
    for (std::size_t index = 0; index < plan_.files.size(); ++index) plan_.split[0].push_back(index);
    if (request_.partitions) {
      const std::map<std::string, double> live = live_estimates();
      const auto& file = request_.partition_model_file;
      plan_.text += live.empty() ? fmt::format("LPT: no live est ({}); using in-source est_time\n",
                                               file ? string_repr(*file) : "None")
                                 : fmt::format("LPT: {} live est entries from {}\n", live.size(), *file);
      std::vector<WorkItem> items;
      items.reserve(plan_.files.size());
      for (const Test& test : plan_.files)
        items.push_back({test.path, live.contains(test.path) ? live.at(test.path) : test.est_time});
      plan_.split = longest_first(items, *request_.partitions);
    }
    for (const std::size_t index : plan_.split[request_.partition.value_or(0)])
      plan_.selected.push_back(&plan_.files[index]);
  }

  void describe_choice() {
    std::string& text = plan_.text;
    const std::string backend = backend_name(request_.backend);
    const std::string nightly(bool_repr(request_.nightly));
    const std::string part = request_.partitions
                                 ? fmt::format("{}/{} (0-based id={})", *request_.partition + 1,
                                               *request_.partitions, *request_.partition)
                                 : "full";
    text +=
        psql_table({"Hardware", "Suite", "Nightly", "Partition"}, {backend, request_.suite, nightly, part});
    if (!disabled_.empty()) {
      text += fmt::format("⚠️  Skipped {} test(s):\n", disabled_.size());
      for (const Test& test : disabled_) {
        text += fmt::format("  - {} (reason: {})\n", full_path(test),
                            test.disabled->empty() ? "disabled" : *test.disabled);
      }
      text += "\n";
    }
    if (plan_.selected.empty()) {
      text += fmt::format(
          "No tests found for hw={}, suite={}, nightly={}\nThis is expected during incremental migration. "
          "Skipping.\n\n",
          backend, request_.suite, nightly);
      return;
    }
    double total = 0;
    for (const Test* test : plan_.selected) total += test->est_time;
    text += fmt::format("✅ Enabled {} test(s) (est total {:.1f}s):\n", plan_.selected.size(), total);
    for (const Test* test : plan_.selected)
      text += fmt::format("  - {} (est_time={})\n", full_path(*test), float_repr(test->est_time));
    text += "\n";
  }

  const fs::path& root_;
  const SuiteRequest& request_;
  SglangSuiteLists lists_;
  std::vector<std::string> suites_;
  std::vector<Test> all_;
  std::vector<Test> disabled_;
  SuitePlan plan_;
};

}  // namespace

SuitePlan plan_suite(const fs::path& root, const Entry& entry, const SuiteRequest& request) {
  check_partition_flags(request);
  return SuitePlanner(root, entry, request).plan();
}

}  // namespace wavecheck::sglang
