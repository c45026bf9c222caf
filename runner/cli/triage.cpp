#include <fmt/core.h>

#include <algorithm>

#include "runner/cli/command.hpp"
#include "support/json.hpp"
#include "triage/causes/suspects.hpp"
#include "triage/classify.hpp"
#include "triage/input/inputs.hpp"
#include "triage/render/html.hpp"
#include "triage/render/render.hpp"

namespace wavecheck {
namespace {

class TriageCommand {
 public:
  void declare(Flags& flags) {
    flags.required("LOG", logs_,
                   "Logs, JUnit XML, result folders, or folders and archives of those; - is standard input");
    flags.option("--baseline PATH", baseline_,
                 "The same from main, to tell new failures from old ones; repeatable");
    flags.option("--repo DIR", repository_,
                 "The checkout in which to look for suspect commits (default: here)");
    flags.option("--good REV", good_, "The last revision that passed; ranks the commits after it");
    flags.option("--bad REV", bad_, "The revision that failed (default: HEAD)");
    flags.option("--rules PATH", rule_files_, "A file or folder of further rules; repeatable");
    flags.arch(arch_, "The arch of logs that do not name theirs");
    flags.choice("--fail-on", fail_on_, {"any", "new", "never"},
                 "Which failures make the exit status 1 (default: any)");
    flags.flag("--markdown", markdown_, "Print a pull request comment");
    flags.option("--html FILE", html_, "Also write the HTML report, a single page, to this file");
    flags.json(json_);
  }

  ExitStatus run() {
    check_usage();
    const triage::RuleSet rules = load_rules();
    const std::vector<triage::LogReport> logs = read(logs_, rules);
    const std::vector<triage::LogReport> baseline = triage::read_inputs(baseline_, rules);
    triage::Triage triage = triage::find_causes(logs, baseline);
    if (!good_.empty()) triage::find_suspects(triage.causes, open_repository(), good_, bad_);
    if (!html_.empty()) {
      const fs::path project = repository_.empty() ? fs::current_path() : fs::path(repository_);
      write_file(html_, triage::render_html(triage, {.title = "wavecheck triage",
                                                     .waivers = triage::waivers_around(project)}));
    }
    if (json_) {
      print_json(triage::render_json(triage));
    } else {
      fmt::print("{}", markdown_ ? triage::render_markdown(triage) : triage::render_text(triage));
    }
    return status_of(triage);
  }

 private:
  void check_usage() const {
    if (json_ && markdown_)
      throw InputError("--json and --markdown both write to standard output; choose one");
    if (!repository_.empty() && good_.empty())
      throw InputError("--repo needs --good, the last revision that passed");
    if (fail_on_ == "new" && baseline_.empty()) throw InputError("--fail-on new needs a --baseline");
  }

  triage::RuleSet load_rules() const {
    triage::RuleSet rules = triage::RuleSet::with_files({rule_files_.begin(), rule_files_.end()});
    for (const triage::Rule& rule : rules.rules()) {
      if (!rule.builtin) triage::check_examples(rule, rules);
    }
    for (const triage::Vocabulary::Entry& entry : rules.vocabulary().entries()) {
      if (!entry.builtin) triage::check_examples(entry, rules);
    }
    return rules;
  }

  std::vector<triage::LogReport> read(const std::vector<std::string>& paths,
                                      const triage::RuleSet& rules) const {
    std::vector<triage::LogReport> logs = triage::read_inputs(paths, rules);
    for (triage::LogReport& log : logs) {
      if (log.arch == nullptr) log.arch = arch_;
    }
    return logs;
  }

  git::Repository open_repository() const {
    const std::string folder = repository_.empty() ? "." : repository_;
    auto repository = git::Repository::open(folder);
    if (!repository) throw InputError({folder}, "not a git repository");
    return std::move(*repository);
  }

  ExitStatus status_of(const triage::Triage& triage) const {
    const auto counts = [&](const triage::Occurrence& occurrence) {
      return fail_on_ == "new" ? occurrence.standing == triage::Standing::New
                               : fail_on_ == "any" && !occurrence.passed_on_retry;
    };
    for (const triage::Cause& cause : triage.causes) {
      if (std::ranges::any_of(cause.occurrences, counts)) return ExitStatus::Failed;
    }
    const bool read_in_full =
        std::ranges::all_of(*triage.logs, [](const triage::LogReport& log) { return log.gaps.empty(); });
    return read_in_full || fail_on_ == "never" ? ExitStatus::Ok : ExitStatus::CannotJudge;
  }

  std::vector<std::string> logs_;
  std::vector<std::string> baseline_;
  std::vector<std::string> rule_files_;
  std::string repository_;
  std::string html_;
  std::string good_;
  std::string bad_ = "HEAD";
  std::string fail_on_ = "any";
  const Arch* arch_ = nullptr;
  bool markdown_ = false;
  bool json_ = false;
};

const bool triage_registered = register_command<TriageCommand>(
    "triage", "Name the causes of a failed run, each with its evidence and next step",
    "wavecheck triage logs.zip --baseline main.zip --repo sglang --good v0.5.17");

}  // namespace
}  // namespace wavecheck
