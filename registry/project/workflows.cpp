#include "registry/project/workflows.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "registry/project/step_context.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace wavecheck::lint {
namespace {

bool is_about_amd(std::string_view text) {
  const std::string lower = replace_all(to_lower(text), "amd64", "");
  return contains(lower, "amd") || contains(lower, "rocm") || contains(lower, "mi3");
}

/// The commands of a shell script as words, without quotes and comments. A `${{ }}` stays whole, less its
/// spaces.
std::vector<Words> split_commands(std::string_view written) {
  const std::string script = replace_all(written, "\\\n", " ") + "\n";
  std::vector<Words> commands(1);
  std::string word;
  char quote = 0;
  for (std::size_t at = 0; at < script.size(); ++at) {
    const char letter = script[at];
    if (const std::size_t end = script.compare(at, 3, "${{") == 0 ? script.find("}}", at) : std::string::npos;
        end != std::string::npos) {
      word += replace_all(script.substr(at, end + 2 - at), " ", "");
      at = end + 1;
    } else if (letter == '#' && word.empty() && quote == 0) {
      at = script.find('\n', at) - 1;
    } else if (letter == quote || (quote == 0 && (letter == '"' || letter == '\''))) {
      quote = quote == 0 ? letter : '\0';
    } else if (!contains(" \t\n;|&", {&letter, 1})) {
      word += letter;
    } else {
      // Words are split inside quotes too, which finds the commands of `bash -c "..."`.
      if (!word.empty()) commands.back().push_back(std::exchange(word, {}));
      if (letter != ' ' && letter != '\t') commands.emplace_back();
      if (letter == '\n') quote = 0;
    }
  }
  return commands;
}

std::optional<std::string> option_value(const Words& words, const std::string& name) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == name && word + 1 != words.end()) return word[1];
    if (word->starts_with(name + "=")) return word->substr(name.size() + 1);
  }
  return std::nullopt;
}

bool leaves_tests_out(std::string_view option) {
  return option == "--deselect" || option == "--ignore" || option == "--ignore-glob";
}

/// The Python files that a `wavecheck run` is limited to.
Words files_named_in(const Words& words) {
  Words files;
  for (std::size_t at = 1; at < words.size(); ++at) {
    const std::string file = words[at].substr(0, words[at].find("::"));
    if (file.ends_with(".py") && !file.starts_with('-') && file.find_first_of("*?$") == std::string::npos &&
        words[at - 1] != "--exclude")
      files.push_back(fs::path(file).lexically_normal());
  }
  return files;
}

/// `runs-on` is a label, a list of them, or a map with `labels` and `group`.
bool is_amd_runner(const std::optional<YamlNode>& runner) {
  if (!runner) return false;
  if (runner->is_map())
    return is_amd_runner(child_of(runner, "labels")) || is_amd_runner(child_of(runner, "group"));
  return std::ranges::any_of(runner->one_or_many(), [](const YamlNode& label) {
    return label.is_scalar() && is_about_amd(label.text());
  });
}

/// Whether a `--hw`, or a `runs-on` with the lines under it, is about AMD. It does not parse the YAML.
bool mentions_amd_hardware(std::string_view text) {
  std::size_t runner_indent = std::string_view::npos;
  for (const std::string_view line : split_lines(text)) {
    const std::size_t indent = line.find_first_not_of(" -");  // a list may be as indented as its key
    if (indent <= runner_indent && !trim(line).starts_with('#')) runner_indent = std::string_view::npos;
    if (contains(line, "runs-on")) runner_indent = indent;
    if ((runner_indent != std::string_view::npos || contains(line, "--hw")) && is_about_amd(line))
      return true;
  }
  return false;
}

/// A workflow's path is relative to some folder of the checkout, or absolute within a container.
bool workflow_names(std::string_view written, std::string_view path) {
  const auto ends_with_path = [](std::string_view whole, std::string_view tail) {
    return whole.ends_with(tail) &&
           (whole.size() == tail.size() || whole[whole.size() - tail.size() - 1] == '/');
  };
  return ends_with_path(written, path) || (contains(written, "/") && ends_with_path(path, written));
}

class WorkflowReader {
 public:
  WorkflowReader(const std::string& path, const std::string& text, const Config& config)
      : path_(path), text_(text), config_(config), lines_(split_lines(text)) {}

  Workflows read() && {
    try {
      if (path_.ends_with(".sh")) {
        read_script(text_, {{path_}}, false);
      } else {
        read_document(YamlNode::parse(text_, path_));
      }
    } catch (const InputError& error) {
      found_.faults.push_back(
          {"syntax-error", Severity::Error, error.cause(), {path_, error.location().line}});
      note_possible_suites();
    }
    return std::move(found_);
  }

  Workflows read_as_amd_command() && {
    read_script(text_, {}, true);
    return std::move(found_);
  }

 private:
  void read_document(const YamlNode& workflow) {
    read_steps({{}, "", workflow}, child_of(child_of(workflow, "runs"), "steps"), false);
    const auto jobs = child_of(workflow, "jobs");
    if (!jobs) return;
    for (const auto& [name, job] : jobs->entries()) {
      const bool on_amd =
          is_about_amd(path_) || is_about_amd(name.text()) || is_amd_runner(child_of(job, "runs-on"));
      if (on_amd) {
        read_variables(workflow, name.text());
        read_variables(job, name.text());
      }
      read_steps({{}, name.text(), workflow, job}, child_of(job, "steps"), on_amd);
      // What a job hands to a reusable workflow may be the name of a suite.
      if (const auto inputs = child_of(job, "with"); inputs && on_amd) {
        for (const auto& [key, value] : inputs->entries()) {
          if (value.is_scalar() && contains(key.text(), "suite")) found_.possible_suites.insert(value.text());
        }
      }
    }
  }

  void read_steps(StepContext context, const std::optional<YamlNode>& steps, bool on_amd) {
    if (!steps) return;
    for (const YamlNode& step : steps->one_or_many()) {
      const auto script = child_of(step, "run");
      if (!script || !script->is_scalar()) continue;
      context.step = step;
      context.location = step.location();
      read_script(script->text(), context, on_amd);
      if (on_amd) read_variables(step, context.job_name);
    }
  }

  /// The `env:` of a workflow, a job or a step.
  void read_variables(const YamlNode& holder, const std::string& job_name) {
    const auto variables = child_of(holder, "env");
    if (!variables || !variables->is_map()) return;
    for (const auto& [name, value] : variables->entries()) {
      if (value.is_scalar())
        note_variable(name.text() + "=" + value.text(), name.text(), {name.location(), job_name});
    }
  }

  void read_script(std::string_view script, const StepContext& context, bool on_amd) {
    for (const Words& words : split_commands(script)) {
      if (words.empty() || words.front() == "echo") continue;
      const auto program = std::ranges::find_if(words, [](const std::string& word) {
        return word.ends_with("run_suite.py") || word.ends_with("wavecheck");
      });
      if (program != words.end()) read_suite_run({program, words.end()}, context);
      if (on_amd) read_test_command(words, context);
    }
  }

  void read_suite_run(const Words& words, const StepContext& context) {
    const bool is_native = words.size() > 1 && words.front().ends_with("wavecheck") && words[1] == "run";
    const std::optional<std::string> backend = option_value(words, "--hw");
    const Words backends = backend ? context.values(*backend) : Words();
    if ((!backend && !is_native) || (!backends.empty() && std::ranges::count(backends, "amd") == 0)) return;
    SuiteRun run{context.location, context.job_name};
    const bool may_hide_flag = std::ranges::any_of(words, [](const std::string& word) {
      return word.starts_with('$') && contains(to_lower(word), "nightly");
    });
    if (!may_hide_flag) run.nightly = std::ranges::count(words, "--nightly") > 0;
    if (is_native) {
      const Words files = files_named_in(words);
      found_.tests.insert(found_.tests.end(), files.begin(), files.end());
      if (!files.empty()) return;
      run.partitions = 0;
      run.takes_nightly_suite = option_value(words, "--suite").has_value();
    }
    read_partitions(words, context, run);
    run.limit_minutes = context.limit_minutes();
    const Words suites = context.values(option_value(words, "--suite").value_or("*"));
    if (suites.empty()) note_possible_suites();
    for (const std::string& list : suites) {
      if (contains(list, ",")) run.partitions = 0;
      for (const std::string_view suite : split(list, ',')) found_.runs.emplace_back(run).suite = suite;
    }
  }

  static void read_partitions(const Words& words, const StepContext& context, SuiteRun& run) {
    const auto size = option_value(words, "--auto-partition-size");
    if (!size) return;
    const Words sizes = context.values(*size);
    constexpr std::int64_t kMostChecked = 10000;
    const std::int64_t count = sizes.size() == 1 ? parse_integer(sizes.front()).value_or(0) : 0;
    run.partitions = count > 0 && count <= kMostChecked ? static_cast<int>(count) : 0;
    const std::string index = option_value(words, "--auto-partition-id").value_or("$");
    for (const std::string& value : context.values(index))
      run.started.insert(static_cast<int>(parse_integer(value).value_or(-1)));
  }

  void read_test_command(const Words& words, const StepContext& context) {
    const bool runs_pytest = std::ranges::count(words, "pytest") > 0;
    const std::string folder = option_value(words, "-w").value_or("");
    for (auto word = words.begin(); word != words.end(); ++word) {
      const std::string file = word->substr(0, word->find("::"));
      const bool after_python = word != words.begin() && word[-1].starts_with("python");
      const bool deselected = word != words.begin() && leaves_tests_out(word[-1]);
      if (deselected) note_waiver(SkipAction::Skip, word[-1] + " " + *word, *word, context);
      const bool has_negative_filter = word->starts_with("--gtest_filter=") && contains(word->substr(2), "-");
      if (has_negative_filter || (contains(*word, "=") && leaves_tests_out(word->substr(0, word->find('=')))))
        note_waiver(SkipAction::Skip, *word, word->substr(word->find('=') + 1), context);
      if (!deselected && file.ends_with(".py") && !file.starts_with('-') &&
          (runs_pytest || (after_python && fs::path(file).filename().string().starts_with("test_")))) {
        found_.tests.push_back((fs::path(folder) / file).lexically_normal());
      }
      if (*word == "-k") note_keyword_filter({word + 1, words.end()}, context);
      if (contains(*word, "=")) note_variable(*word, *word, context);
    }
  }

  /// `words` follow a `-k`. Only a filter with a negation leaves tests out rather than choosing them.
  void note_keyword_filter(Words words, const StepContext& context) {
    const auto is_past_filter = [](const std::string& word) { return contains("-$", word.substr(0, 1)); };
    words.erase(std::ranges::find_if(words, is_past_filter), words.end());
    const auto negation = std::ranges::find_if(words, [](std::string_view word) {
      word.remove_prefix(std::min(word.find_first_not_of('('), word.size()));
      return word == "not" || word.starts_with("not(");
    });
    if (negation == words.end()) return;
    const std::string written = negation + 1 == words.end() ? *negation : *negation + " " + negation[1];
    note_waiver(SkipAction::Skip, "-k \"" + join(words, " ") + "\"", written, context);
  }

  void note_variable(const std::string& setting, std::string_view written, const StepContext& context) {
    const std::string name = setting.substr(0, setting.find('='));
    if (!matches_path(config_.waiver_variables, name)) return;
    note_waiver(contains(name, "SKIP") ? SkipAction::Skip : SkipAction::Tolerance, setting, written, context);
  }

  /// `written` is text by which to find its line within the step.
  void note_waiver(SkipAction action, std::string code, std::string_view written,
                   const StepContext& context) {
    const auto step =
        lines_.begin() + std::clamp<std::ptrdiff_t>(context.location.line - 1, 0, std::ssize(lines_));
    const auto line = std::find_if(step, lines_.end(), [&](std::string_view text) {
      return contains(text, written) && !trim(text).starts_with('#');
    });
    Location location = context.location;
    if (line != lines_.end()) location.line = static_cast<int>(line - lines_.begin()) + 1;
    found_.waivers.push_back({location, action, context.job_name, std::move(code)});
  }

  void note_possible_suites() {
    for (const std::string_view line : lines_) {
      if (trim(line).starts_with('#')) continue;
      std::string words(line);
      std::ranges::replace_if(
          words, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '_' && c != '.'; },
          ' ');
      for (const std::string_view word : split(words, ' ')) found_.possible_suites.emplace(word);
    }
  }

  const std::string& path_;
  const std::string& text_;
  const Config& config_;
  std::vector<std::string_view> lines_;
  Workflows found_;
};

}  // namespace

bool Workflows::runs_file(std::string_view path) const {
  return std::ranges::any_of(tests,
                             [&](const std::string& written) { return workflow_names(written, path); });
}

void Workflows::add(const Workflows& other) {
  runs.insert(runs.end(), other.runs.begin(), other.runs.end());
  possible_suites.insert(other.possible_suites.begin(), other.possible_suites.end());
  tests.insert(tests.end(), other.tests.begin(), other.tests.end());
  waivers.insert(waivers.end(), other.waivers.begin(), other.waivers.end());
  faults.insert(faults.end(), other.faults.begin(), other.faults.end());
  dispatches_registry |= other.dispatches_registry;
}

Workflows read_workflow(const std::string& path, const std::string& text, const Config& config) {
  const bool dispatches = contains(text, "run_suite.py") || contains(text, "wavecheck run");
  // Parsing YAML is the slow part, and most workflows have nothing to do with AMD.
  const bool may_run_tests =
      dispatches || contains(text, "pytest") || contains(text, "test_") || contains(text, "suite");
  const bool may_be_amd = is_about_amd(path) || contains(text, "wavecheck run") || contains(text, "--hw $") ||
                          contains(text, "--hw \"") || mentions_amd_hardware(text);
  Workflows found = may_run_tests && may_be_amd ? WorkflowReader(path, text, config).read() : Workflows();
  found.dispatches_registry = dispatches;
  return found;
}

std::vector<WorkflowWaiver> read_command_waivers(const std::string& command, const Config& config) {
  const std::string no_file;
  return WorkflowReader(no_file, command, config).read_as_amd_command().waivers;
}

}  // namespace wavecheck::lint
