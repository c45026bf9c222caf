#include "triage/causes/suspects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "support/git_log.hpp"
#include "support/text.hpp"
#include "triage/log/test_id.hpp"
#include "triage/rules/pattern.hpp"

namespace wavecheck::triage {
namespace {

constexpr std::size_t kMaxSuspects = 5;
constexpr std::size_t kMaxOccurrencesRead = 50;
/// Shorter lines, such as "return out", are added all the time.
constexpr std::size_t kShortestTellingLine = 20;

constexpr int kAddedTestScore = 100;
constexpr int kQuotedLineScore = 95;
constexpr int kMovedPinScore = 90;
constexpr int kRaisingFileScore = 70;
constexpr int kChangedTestScore = 50;
constexpr int kCallingFileScore = 30;
constexpr int kCallingPinScore = 25;

/// Where a cause's evidence points.
struct Leads {
  std::map<std::string, std::set<std::string>> tests;  // file, and its failing functions
  std::set<std::string> raising_files;
  std::set<std::string> calling_files;
  std::set<std::string> quoted_lines;   // around the evidence, where tracebacks and compilers show source
  std::map<std::string, int> packages;  // with the score of moving its pin
};

/// One path may start in site-packages or below the checkout's root, so their ends are compared.
bool is_same_file(std::string_view a, std::string_view b) {
  if (a.size() < b.size()) std::swap(a, b);
  return !b.empty() && a.ends_with(b) && (a.size() == b.size() || a[a.size() - b.size() - 1] == '/');
}

std::string function_of(std::string_view test) {
  const std::string_view name = test.substr(0, test.find('['));
  return std::string(name.substr(name.rfind(':') + 1));
}

void add_packages(Leads& leads, const Diagnosis& diagnosis) {
  static const Pattern installed(R"((?:-packages|sgl-workspace)/(\w+)/)");
  static const Pattern named(R"((aiter|triton|tilelang|rccl|hipblaslt|rocblas|miopen|mori|transformers))");
  const auto add = [&](std::string_view package, int score) {
    int& best = leads.packages[to_lower(package)];
    best = std::max(best, score);
  };
  if (!diagnosis.package.empty()) add(diagnosis.package, kMovedPinScore);
  for (const std::string_view package : named.find_all(diagnosis.evidence)) add(package, kMovedPinScore);
  for (const std::string& file : diagnosis.traceback) {
    const bool raised_here = &file == &diagnosis.traceback.back();
    for (const std::string_view package : installed.find_all(file))
      add(package, raised_here ? kMovedPinScore : kCallingPinScore);
  }
}

void add_source(Leads& leads, const Diagnosis& diagnosis) {
  static const Pattern place(R"((?:^|\s)([\w./+-]+\.\w+):\d+\b)");
  for (const std::string_view file : place.find_all(diagnosis.evidence))
    leads.raising_files.emplace(path_in_checkout(file));
  for (const std::string& file : diagnosis.traceback) {
    const bool raised_here = &file == &diagnosis.traceback.back();
    (raised_here ? leads.raising_files : leads.calling_files).emplace(path_in_checkout(file));
  }
  static const Pattern margin(R"(^(>|\s*\d+ \|)?\s*)");
  for (const LogLine& line : diagnosis.excerpt) {
    const std::string source = line.text.substr(margin.find(line.text).value_or(Pattern::Match{}).size);
    if (source.size() >= kShortestTellingLine) leads.quoted_lines.insert(source);
  }
}

Leads leads_of(const Cause& cause) {
  Leads leads;
  for (std::size_t i = 0; i < std::min(cause.occurrences.size(), kMaxOccurrencesRead); ++i) {
    const Failure& failure = *cause.occurrences[i].failure;
    const std::size_t separator = failure.test.find("::");
    if (!failure.test.empty()) {
      auto& functions = leads.tests[failure.test.substr(0, separator)];
      if (separator != std::string::npos) functions.insert(function_of(failure.test));
    }
    add_source(leads, failure.diagnosis);
    add_packages(leads, failure.diagnosis);
  }
  return leads;
}

std::optional<int> pull_request_of(const std::string& subject) {
  static const Pattern number(R"((?:\(|^Merge pull request )#(\d{1,9}))");
  const auto found = number.find_all(subject);
  return found.empty() ? std::nullopt : std::optional(static_cast<int>(*parse_number(found.back())));
}

/// The commits in question, and the lines that they added, which are read once and only when asked for.
class History {
 public:
  History(const git::Repository& repository, const std::string& good, const std::string& bad)
      : repository_(repository), commits_(git::log(repository, good, bad)) {}

  const std::vector<git::Commit>& commits() const { return commits_; }

  const std::vector<std::string>& added_lines(const git::Commit& commit, const std::string& path) {
    const auto [entry, is_new] = added_lines_.try_emplace({commit.id, path});
    if (!is_new) return entry->second;
    const std::string before =
        commit.parent.empty() ? "" : repository_.read(commit.parent, path).value_or("");
    const std::string after = repository_.read(commit.id, path).value_or("");
    const std::vector<std::string_view> old_lines = split_lines(before);
    const std::set<std::string_view> old(old_lines.begin(), old_lines.end());
    for (const std::string_view line : split_lines(after)) {
      if (!old.contains(line)) entry->second.emplace_back(trim(line));
    }
    return entry->second;
  }

 private:
  const git::Repository& repository_;
  std::vector<git::Commit> commits_;
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> added_lines_;
};

class SuspectBuilder {
 public:
  SuspectBuilder(const Leads& leads, History& history, const git::Commit& commit)
      : leads_(leads), history_(history), commit_(commit) {}

  Suspect build() {
    for (const git::PathChange& change : commit_.changes) {
      if (!weigh_test(change)) weigh_traceback(change.path);
      weigh_pins(change);
    }
    std::ranges::stable_sort(reasons_, std::greater{}, &Reason::first);
    Suspect suspect{commit_.id, commit_.subject, commit_.author};
    // The strongest reason counts in full, so that a commit which touches everything does not lead.
    for (const auto& [score, text] : reasons_) {
      if (suspect.reasons.size() == 3) break;
      suspect.score += suspect.reasons.empty() ? score : score / 10;
      suspect.reasons.push_back(text);
    }
    if (suspect.score > 0) suspect.pull_request = pull_request_of(commit_.subject);
    return suspect;
  }

 private:
  using Reason = std::pair<int, std::string>;

  bool weigh_test(const git::PathChange& change) {
    const auto test = std::ranges::find_if(
        leads_.tests, [&](const auto& lead) { return is_same_file(lead.first, change.path); });
    if (test == leads_.tests.end() || change.kind == git::PathChange::Kind::Deleted) return false;
    if (change.kind == git::PathChange::Kind::Added)
      return add(kAddedTestScore, "added the test file " + change.path);
    for (const std::string& function : test->second) {
      const auto defines = [&](const std::string& line) { return contains(line, "def " + function + "("); };
      if (std::ranges::any_of(history_.added_lines(commit_, change.path), defines)) {
        return add(kAddedTestScore, fmt::format("added {} to {}", function, change.path));
      }
    }
    return add(kChangedTestScore, "changed the test file " + change.path);
  }

  void weigh_traceback(const std::string& path) {
    const auto is_this = [&](const std::string& file) { return is_same_file(file, path); };
    const bool raised_here = std::ranges::any_of(leads_.raising_files, is_this);
    if (!raised_here && std::ranges::none_of(leads_.calling_files, is_this)) return;
    const std::vector<std::string>& added = history_.added_lines(commit_, path);
    if (const auto line = std::ranges::find_first_of(added, leads_.quoted_lines); line != added.end()) {
      add(kQuotedLineScore, fmt::format("added a line to {} that the log quotes: {}", path, *line));
    } else if (raised_here) {
      add(kRaisingFileScore, fmt::format("changed {}, where the error was raised", path));
    } else {
      add(kCallingFileScore, fmt::format("changed {}, which is in the traceback", path));
    }
  }

  void weigh_pins(const git::PathChange& change) {
    static const Pattern pin_file(
        R"(dockerfile|requirements|constraints|pyproject|setup\.(py|cfg)|pins?/|install\w*\.sh|environment\.ya?ml|versions?\.\w+$)");
    static const Pattern pin(R"([=@<>:]\s*["']?v?(\d+\.\d|[0-9a-f]{7,})|^[0-9a-f]{7,}$)");
    if (leads_.packages.empty()) return;
    const bool holds_pins = pin_file.found_in(change.path);
    for (const auto& [package, score] : leads_.packages) {
      const std::filesystem::path path(change.path);
      if (path.filename() == package) {
        add(score, fmt::format("moved the submodule {}", change.path));
      } else if (holds_pins) {
        for (const std::string& line : history_.added_lines(commit_, change.path)) {
          const bool names_it =
              path.stem() == package || contains(replace_all(to_lower(line), "-", "_"), package);
          if (line.starts_with('#') || !names_it || !pin.found_in(line)) continue;
          add(score, fmt::format("moved the pin of {} in {}: {}", package, change.path, line));
          break;
        }
      }
    }
  }

  bool add(int score, std::string reason) {
    reasons_.emplace_back(score, std::move(reason));
    return true;
  }

  const Leads& leads_;
  History& history_;
  const git::Commit& commit_;
  std::vector<Reason> reasons_;
};

}  // namespace

void find_suspects(std::vector<Cause>& causes, const git::Repository& repository, const std::string& good,
                   const std::string& bad) {
  History history(repository, good, bad);
  for (Cause& cause : causes) {
    const FailureClass failure_class = cause.diagnosis().failure_class;
    if (failure_class == FailureClass::Infrastructure || failure_class == FailureClass::CiGate) continue;
    const Leads leads = leads_of(cause);
    for (const git::Commit& commit : history.commits()) {
      if (Suspect suspect = SuspectBuilder(leads, history, commit).build(); suspect.score > 0)
        cause.suspects.push_back(std::move(suspect));
    }
    std::ranges::stable_sort(cause.suspects, std::greater{}, &Suspect::score);
    cause.suspects.resize(std::min(cause.suspects.size(), kMaxSuspects));
  }
}

}  // namespace wavecheck::triage
