#include "skiplists/import/draft.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "registry/facts/likelihood.hpp"
#include "skiplists/policy/skiplist.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace wavecheck {
namespace {

/// Splits at each `|` outside groups and classes.
std::vector<std::string_view> top_alternatives(std::string_view regex) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < regex.size(); ++at) {
    if (regex[at] == '\\') {
      ++at;
    } else if (regex[at] == '[') {
      at = std::min(regex.find(']', at + 2), regex.size());
    } else if (regex[at] == '(' || regex[at] == ')') {
      depth += regex[at] == '(' ? 1 : -1;
    } else if (regex[at] == '|' && depth == 0) {
      parts.push_back(regex.substr(start, at - start));
      start = at + 1;
    }
  }
  parts.push_back(regex.substr(start));
  return parts;
}

/// The glob for a regular expression of literals, `.`, `.*`, `.+` and anchors at its ends.
std::optional<std::string> regex_as_glob(std::string_view regex) {
  std::string glob = regex.starts_with('^') ? "" : "*";
  for (std::size_t at = regex.starts_with('^') ? 1 : 0; at < regex.size(); ++at) {
    const char letter = regex[at];
    const char next = at + 1 < regex.size() ? regex[at + 1] : '\0';
    if (letter == '$' && next == '\0') return glob;
    if (letter == '.' && (next == '*' || next == '+')) {
      glob += regex[++at] == '*' ? "*" : "?*";
    } else if (letter == '\\' && std::ispunct(static_cast<unsigned char>(next)) != 0 && next != '*' &&
               next != '?') {
      glob += regex[++at];
    } else if (contains("\\^$*+?()[]{}|", {&letter, 1})) {
      return std::nullopt;
    } else {
      glob += letter == '.' ? '?' : letter;
    }
  }
  return glob + "*";
}

std::string quoted_regex(std::string_view text) { return RE2::QuoteMeta({text.data(), text.size()}); }

std::string yaml_list(std::string_view key, const std::vector<std::string>& items) {
  if (items.empty()) return {};
  if (items.size() == 1) return fmt::format("    {}: {}\n", key, yaml_scalar(items.front()));
  std::string text = fmt::format("    {}:\n", key);
  std::set<std::string_view> seen;
  for (const std::string& item : items) {
    if (seen.insert(item).second) text += fmt::format("      - {}\n", yaml_scalar(item));
  }
  return text;
}

/// Everything but the tests.
std::string settings_yaml(const DraftRule& rule) {
  std::string text = yaml_list("except", rule.exceptions);
  std::vector<std::string> words(rule.archs.size());
  std::ranges::transform(rule.archs, words.begin(), yaml_scalar);
  if (!words.empty()) text += fmt::format("    arch: [{}]\n", join(words, ", "));
  text += fmt::format("    action: {}\n", to_string(rule.action));
  if (rule.action == RuleAction::Tolerance)
    text += fmt::format("    tolerance: {}\n    class: numeric-drift\n", to_string(rule.tolerance));
  words.clear();
  for (const FailureMode mode : rule.modes) words.emplace_back(to_string(mode));
  if (!words.empty()) text += fmt::format("    status: [{}]\n", join(words, ", "));
  if (!rule.reason.empty()) text += fmt::format("    reason: {}\n", yaml_scalar(printable(rule.reason)));
  return text;
}

std::string comment_line(std::string_view text) {
  return "# " + replace_all(printable(text), "\n", " ") + "\n";
}

}  // namespace

ForeignFile::ForeignFile(const fs::path& file) : path(file), text(read_text(file)), lines(split_lines(text)) {
  if (text.find('\0') != std::string::npos) throw InputError(at(0), "this is not a text file");
}

std::string ForeignFile::name() const { return to_lower(path.filename().string()); }

std::string ForeignFile::comment_above(int line) const {
  std::string comment;
  for (int above = std::min<int>(line - 1, lines.size());
       above > 0 && trim(lines[above - 1]).starts_with('#'); --above) {
    comment.insert(0, std::string(trim(trim(lines[above - 1]).substr(1))) + " ");
  }
  return std::string(trim(comment));
}

Selector Draft::glob(std::string_view case_glob) const {
  std::string text = fmt::format("{}{}{}", options_.program, options_.program.empty() ? "" : "::", case_glob);
  while (contains(text, "**")) text = replace_all(text, "**", "*");
  return {{text}, {}};
}

Selector Draft::exact(std::string_view name) const {
  if (name.find_first_of("*?") == std::string_view::npos) return glob(name);
  return {{}, {case_start() + quoted_regex(name) + "$"}};
}

std::string Draft::case_start() const {
  if (options_.program == "*") return "::";
  const std::string program =
      replace_all(replace_all(quoted_regex(options_.program), "\\*", ".*"), "\\?", ".");
  return "^" + program + (program.empty() ? "" : "::");
}

Selector Draft::regex(std::string_view expression, const Location& where) {
  if (const RE2 compiled(std::string(expression), RE2::Quiet); !compiled.ok()) {
    lose(where, fmt::format("left out: '{}' is not a regular expression that we can read ({})", expression,
                            compiled.error()));
    return {};
  }
  Selector selector;
  // Flags such as (?i) hold for every alternative.
  const bool has_flags = expression.starts_with("(?") && !expression.starts_with("(?:");
  for (const std::string_view part : has_flags ? std::vector{expression} : top_alternatives(expression)) {
    const bool has_start = contains(replace_all(replace_all(part, "\\^", ""), "[^", ""), "^");
    if (const std::optional<std::string> simple = regex_as_glob(part)) {
      selector.globs.push_back(glob(*simple).globs.front());
    } else if (has_start) {
      std::string rewritten(part);
      RE2::GlobalReplace(&rewritten, R"((^|[^\\\[])\^)", "\\1" + replace_all(case_start(), "\\", "\\\\"));
      selector.regexes.push_back(std::move(rewritten));
    } else {
      selector.regexes.push_back(fmt::format("{}.*(?:{})", case_start(), part));
    }
  }
  return selector;
}

std::optional<std::string> Draft::arch(std::string_view name, const Location& where) {
  const std::string lower = to_lower(trim(name));
  const std::string stem = lower.substr(0, lower.find_first_not_of("0123456789abcdef", 3));
  if (!lower.starts_with("gfx") || lint::archs_named_in(stem) == 0) {
    lose_unknown_arch(where, name);
    return std::nullopt;
  }
  return find_arch(stem) != nullptr ? stem : stem + "*";
}

std::vector<std::string> Draft::default_archs(const std::string& otherwise) const {
  return options_.archs.empty() ? std::vector{otherwise} : options_.archs;
}

void Draft::add(DraftRule rule) {
  if (rule.tests.globs.empty() && rule.tests.regexes.empty()) return;
  const auto [known, is_new] = rules_by_settings_.emplace(settings_yaml(rule), rules_.size());
  if (is_new) {
    rules_.push_back(std::move(rule));
    return;
  }
  Selector& tests = rules_[known->second].tests;
  std::ranges::move(rule.tests.globs, std::back_inserter(tests.globs));
  std::ranges::move(rule.tests.regexes, std::back_inserter(tests.regexes));
}

void Draft::lose(const Location& where, const std::string& what) {
  const auto known = std::ranges::find(losses_, what, &Loss::what);
  ++(known != losses_.end() ? *known : losses_.emplace_back(Loss{where, what})).count;
}

void Draft::lose_unknown_arch(const Location& where, std::string_view name) {
  lose(where, fmt::format("left out for '{}', which is no arch that we know", name));
}

ImportedList Draft::finish(const ForeignFile& source, std::string format) {
  if (const auto count = std::ranges::count(rules_, "", &DraftRule::reason); count > 0) {
    lose(source.at(0), fmt::format("it gives no reason for {}, which `audit` will report as unexplained",
                                   counted(count, "rule")));
  }
  ImportedList list{std::move(format)};
  list.yaml =
      comment_line(fmt::format("Imported from {} ({}).", source.path.filename().string(), list.format));
  for (const auto& [first, what, count] : losses_) {
    const std::string rest = fmt::format("{}{}", what, count > 1 ? fmt::format(" ({} entries)", count) : "");
    list.losses.push_back(fmt::format("{}: {}", to_string(first), rest));
    list.yaml += comment_line(
        fmt::format("{}: {}", to_string(Location{fs::path(first.file).filename(), first.line}), rest));
  }
  list.yaml += rules_.empty() ? "version: 1\nrules: []\n" : "version: 1\nrules:\n";
  for (const DraftRule& rule : rules_) {
    const std::string keys =
        yaml_list("tests", rule.tests.globs) + yaml_list("regex", rule.tests.regexes) + settings_yaml(rule);
    list.yaml += "  - " + keys.substr(keys.find_first_not_of(' '));
  }
  for (const Rule& rule : parse_skiplist(list.yaml, "the imported skiplist")) {
    ++list.rules;
    list.patterns += rule.tests.size();
  }
  return list;
}

}  // namespace wavecheck
