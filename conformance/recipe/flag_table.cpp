#include "conformance/recipe/flag_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "conformance/recipe/data.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace wavecheck::recipe {
namespace {

/// Whether they differ in one place, by a letter or two. Most real flags are not in the table and short names
/// lie close together, so this is stricter than suggest().
bool is_slip_for(std::string_view name, std::string_view known) {
  const std::size_t letters = name.size() < 8 ? 0 : name.size() < 14 ? 1 : 2;
  const std::size_t shorter = std::min(name.size(), known.size());
  const std::size_t head = std::ranges::mismatch(name, known).in1 - name.begin();
  const std::size_t tail =
      std::mismatch(name.rbegin(), name.rend(), known.rbegin(), known.rend()).first - name.rbegin();
  return std::max(name.size(), known.size()) - std::min(head + tail, shorter) <= letters;
}

}  // namespace

FlagTable::FlagTable(const std::vector<fs::path>& extensions) {
  read(YamlNode::parse(data_file("flags.yaml"), "built-in flags.yaml"));
  for (const fs::path& path : extensions) read(YamlNode::load(path));
}

void FlagTable::read(const YamlNode& file) {
  file.allow_keys({"version", "flags", "aliases", "rules"});
  file.require_version(1);
  if (const auto aliases = file.find("aliases")) {
    for (const auto& [name, others] : aliases->entries()) {
      main_names_.try_emplace(name.word(), name.word());
      for (const YamlNode& other : others.one_or_many()) main_names_[other.word()] = name.word();
    }
  }
  if (const auto flags = file.find("flags")) read_patterns(*flags);
  const auto rules = file.find("rules");
  for (const YamlNode& node : rules ? rules->items() : std::vector<YamlNode>{}) {
    node.allow_keys({"when", "except", "arch", "severity", "reason"});
    Rule rule{.when = read_patterns(node.required("when")),
              .reason = std::string(trim(node.required("reason").text()))};
    if (const auto except = node.find("except")) rule.except = read_patterns(*except);
    if (const auto severity = node.find("severity")) {
      rule.severity = static_cast<Severity>(severity->choice("severity", {"note", "warning", "error"}));
    }
    const auto archs = node.find("arch");
    for (const YamlNode& selector : archs ? archs->one_or_many() : std::vector<YamlNode>{}) {
      std::ranges::copy(select_archs(selector.text(), selector.location()).archs,
                        std::back_inserter(rule.archs));
    }
    rules_.push_back(std::move(rule));
  }
}

/// The flags that the patterns name in full become known.
std::vector<Flag> FlagTable::read_patterns(const YamlNode& list) {
  std::vector<Flag> patterns;
  for (const YamlNode& node : list.one_or_many()) append_patterns(patterns, node.text(), node.location());
  if (patterns.empty()) list.fail("expected an --option or NAME=value");
  for (const Flag& pattern : patterns) {
    for (const std::string_view name : split(pattern.name, '|')) {
      if (name.starts_with("--") && name.find_first_of("*?") == std::string_view::npos)
        main_names_.try_emplace(std::string(name), name);
    }
  }
  return with_main_names(std::move(patterns));
}

std::set<std::string> FlagTable::meanings_of(const std::string& name) const {
  auto known = main_names_.lower_bound(name);
  if (known != main_names_.end() && known->first == name) return {known->second};
  std::set<std::string> meanings;
  for (; known != main_names_.end() && abbreviates(name, known->first); ++known)
    meanings.insert(known->second);
  return meanings;
}

std::vector<Flag> FlagTable::with_main_names(std::vector<Flag> flags) const {
  for (Flag& flag : flags) {
    if (const auto meanings = meanings_of(flag.name); meanings.size() == 1) flag.name = *meanings.begin();
  }
  return flags;
}

std::optional<Finding> FlagTable::check_spelling(const Flag& flag) const {
  if (flag.name.find_first_of("$`") != std::string::npos) {
    return Finding{"unreadable-flag", Severity::Error,
                   fmt::format("{} may stand for any flags; write them out", flag.name), flag.location};
  }
  const std::set<std::string> meanings = meanings_of(flag.name);
  if (meanings.size() > 1) {
    return Finding{"unknown-flag", Severity::Error,
                   fmt::format("{} is short for more than one flag, which the server refuses: {}", flag.name,
                               join({meanings.begin(), meanings.end()}, ", ")),
                   flag.location};
  }
  if (!meanings.empty() || !flag.name.starts_with('-')) return std::nullopt;
  for (const auto& [known, main_name] : main_names_) {
    if (!is_slip_for(flag.name, known)) continue;
    return Finding{"unknown-flag", Severity::Warning,
                   fmt::format("no rule knows {}; did you mean {}?", flag.name, known), flag.location};
  }
  return std::nullopt;
}

void FlagTable::apply(const Rule& rule, const std::vector<Flag>& flags, const Arch* arch,
                      std::vector<Finding>& findings) {
  const auto fitting = [&](const Flag& pattern) {
    return [&](const Flag& flag) {
      return (fits_in_part(flag, pattern) || hides_value_from(flag, pattern)) &&
             std::ranges::none_of(rule.except, [&](const Flag& except) { return fits(flag, except); });
    };
  };
  std::string others;
  for (std::size_t i = 1; i < rule.when.size(); ++i) {
    const auto other = std::ranges::find_if(flags, fitting(rule.when[i]));
    if (other == flags.end()) return;
    others += " with " + to_string(*other);
  }
  for (const Flag& flag : flags) {
    if (!fitting(rule.when.front())(flag)) continue;
    if (!fits_in_part(flag, rule.when.front())) {
      findings.push_back(unreadable_value(flag, rule.severity));
      continue;
    }
    const std::string where = rule.archs.empty() ? "" : fmt::format(" on {}", arch->name);
    findings.push_back({"unsupported-flag", rule.severity,
                        fmt::format("{}{}{}: {}", to_string(flag), others, where, rule.reason), flag.location,
                        FailureClass::BackendDispatch});
  }
}

std::vector<Finding> FlagTable::check(const std::vector<Flag>& flags, const Arch* arch) const {
  std::vector<Finding> findings;
  for (const Rule& rule : rules_) {
    if (rule.archs.empty() || std::ranges::find(rule.archs, arch) != rule.archs.end())
      apply(rule, flags, arch, findings);
  }
  // "flashinfer_trtllm" falls under two rules, and is one fault.
  const auto same_flag = [](const Finding& a, const Finding& b) {
    return a.severity == b.severity &&
           a.message.substr(0, a.message.find(": ")) == b.message.substr(0, b.message.find(": "));
  };
  std::vector<Finding> distinct;
  for (Finding& finding : findings) {
    if (std::ranges::none_of(distinct, [&](const Finding& kept) { return same_flag(kept, finding); }))
      distinct.push_back(std::move(finding));
  }
  return distinct;
}

Finding unreadable_value(const Flag& flag, Severity severity) {
  // The cookbook's readers fill in {{NAME}} for themselves.
  return {"unreadable-flag", contains(flag.value, "{{") ? std::min(severity, Severity::Warning) : severity,
          fmt::format("{} cannot be checked; write the value out", to_string(flag)), flag.location};
}

std::vector<Finding> find_contradictions(const std::vector<Flag>& flags) {
  std::vector<Finding> findings;
  std::map<std::string, const Flag*> earlier;
  for (const Flag& flag : flags) {
    const auto [entry, is_first] =
        earlier.try_emplace(replace_all(flag.name, "--disable-", "--enable-"), &flag);
    if (is_first || to_string(*entry->second) == to_string(flag)) continue;
    const bool is_size = glob_matches("--?p-size", flag.name);
    findings.push_back({is_size ? "topology" : "unsupported-flag", Severity::Error,
                        fmt::format("{} contradicts {}", to_string(flag), to_string(*entry->second)),
                        flag.location});
  }
  return findings;
}

}  // namespace wavecheck::recipe
