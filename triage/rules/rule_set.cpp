#include "triage/rules/rule_set.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <span>
#include <tuple>

#include "support/embedded_file.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace wavecheck {
std::span<const EmbeddedFile> builtin_triage_rules();
}

namespace wavecheck::triage {
namespace {

/// Collects rule files. Built-in patterns are checked by the tests, which saves compiling each at start-up.
class RuleReader {
 public:
  std::vector<Rule> rules;
  std::vector<Pattern> harmless;

  void read(const YamlNode& file, bool builtin) {
    builtin_ = builtin;
    file.allow_keys({"version", "rules", "harmless", "words", "guesses"});
    file.require_version(1);
    if (const auto list = file.find("harmless"))
      std::ranges::move(patterns(*list), std::back_inserter(harmless));
    const auto list = file.find("rules");
    for (const YamlNode& node : list ? list->items() : std::vector<YamlNode>{}) {
      Rule rule = read_rule(node);
      const auto earlier = std::ranges::find(rules, rule.kind, &Rule::kind);
      if (earlier == rules.end()) {
        rules.push_back(std::move(rule));
      } else if (!builtin) {
        node.fail("the kind '" + rule.kind + "' is already defined at " + to_string(earlier->location));
      }
    }
  }

 private:
  Pattern pattern(const YamlNode& node) const {
    Pattern result(node.text());
    if (builtin_) return result;
    if (const std::string error = result.error(); !error.empty()) node.fail("bad RE2 pattern: " + error);
    if (result.found_in("")) node.fail("the pattern matches an empty line, and so nearly everything");
    return result;
  }

  std::vector<Pattern> patterns(const YamlNode& list) const {
    std::vector<Pattern> result;
    for (const YamlNode& node : list.one_or_many()) result.push_back(pattern(node));
    return result;
  }

  Rule read_rule(const YamlNode& node) const {
    node.allow_keys({"kind", "class", "strength", "match", "with", "unless", "near", "judge", "in_warnings",
                     "ends_job", "remedy", "guard", "waiver", "examples"});
    Rule rule;
    rule.location = node.location();
    rule.builtin = builtin_;
    rule.kind = node.required("kind").word();
    rule.failure_class =
        require_failure_class(node.required("class").text(), node.required("class").location());
    rule.remedy = trim(node.required("remedy").text());
    rule.examples = node.required("examples").texts();
    if (rule.examples.empty()) node.fail("a rule needs an example");
    if (!builtin_ || node.find("match")) rule.match = patterns(node.required("match"));
    if (const auto value = node.find("with")) rule.with = pattern(*value);
    if (const auto value = node.find("unless")) rule.unless = pattern(*value);
    if (const auto value = node.find("near")) rule.near = pattern(*value);
    if (const auto value = node.find("in_warnings")) rule.in_warnings = value->boolean();
    if (const auto value = node.find("ends_job")) rule.ends_job = value->boolean();
    if (const auto value = node.find("guard")) rule.guard = trim(value->text());
    if (const auto value = node.find("judge")) {
      rule.judge =
          static_cast<Judge>(value->choice("judge", {"none", "mismatch", "bound", "score", "foreign"}));
    }
    if (const auto value = node.find("strength")) rule.strength = read_strength(*value);
    const auto waiver = node.find("waiver");
    rule.waiver = waiver ? read_waiver(*waiver, rule.failure_class) : default_waiver(rule.failure_class);
    return rule;
  }

  static Strength read_strength(const YamlNode& node) {
    using enum Strength;
    constexpr std::array kValues{Outer, Hint, Symptom, Likely, Specific, Certain};
    return kValues[node.choice("strength", {"outer", "hint", "symptom", "likely", "specific", "certain"})];
  }

  static Waiver read_waiver(const YamlNode& node, FailureClass failure_class) {
    const auto waiver =
        static_cast<Waiver>(node.choice("waiver", {"none", "skip", "xfail", "flaky", "tolerance"}));
    if (waiver == Waiver::Tolerance && failure_class != FailureClass::NumericDrift) {
      node.fail("only numeric-drift can be waived by a tolerance");
    }
    return waiver;
  }

  bool builtin_ = false;
};

std::vector<fs::path> rule_files_in(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (const fs::path& name : expand_glob(path, "*")) {
    const std::string extension = to_lower(name.extension().string());
    if (extension == ".yaml" || extension == ".yml") files.push_back(path / name);
  }
  if (files.empty()) throw InputError({path.string()}, "the folder holds no *.yaml file");
  return files;
}

std::vector<RuleHit> every_pattern_of(const std::vector<Rule>& rules) {
  std::vector<RuleHit> hits;
  for (const Rule& rule : rules) {
    for (const Pattern& pattern : rule.match) hits.push_back({&rule, &pattern});
  }
  // Rules and their patterns lie in file order in memory.
  std::ranges::sort(hits, {}, [](const RuleHit& hit) {
    return std::tuple(-static_cast<int>(hit.rule->strength), hit.rule, hit.pattern);
  });
  return hits;
}

PatternSet pattern_set_of(const std::vector<RuleHit>& hits) {
  std::vector<Pattern> patterns;
  patterns.reserve(hits.size());
  for (const RuleHit& hit : hits) patterns.push_back(*hit.pattern);
  return PatternSet(std::move(patterns));
}

}  // namespace

struct RuleSet::ZeroedPatterns {
  std::once_flag once;
  std::optional<PatternSet> set;
};

RuleSet::RuleSet(std::vector<Rule> rules, std::vector<Pattern> harmless, Vocabulary vocabulary)
    : rules_(std::move(rules)),
      vocabulary_(std::move(vocabulary)),
      harmless_(std::move(harmless)),
      hit_of_pattern_(every_pattern_of(rules_)),
      patterns_(pattern_set_of(hit_of_pattern_)),
      zeroed_(std::make_shared<ZeroedPatterns>()) {
  for (const RuleHit& hit : hit_of_pattern_) {
    if (hit.rule->in_warnings) warning_patterns_.push_back(*hit.pattern);
  }
}

const RuleSet& RuleSet::builtin() {
  static const RuleSet rules = with_files({});
  return rules;
}

RuleSet RuleSet::with_files(const std::vector<fs::path>& paths) {
  std::vector<YamlNode> files;
  for (const fs::path& path : paths) {
    for (const fs::path& file : rule_files_in(path)) files.push_back(YamlNode::load(file));
  }
  const std::size_t user_files = files.size();
  for (const auto& [name, contents] : builtin_triage_rules()) {
    files.push_back(YamlNode::parse(std::string(contents), "built-in " + std::string(name)));
  }
  RuleReader reader;
  for (std::size_t i = 0; i < files.size(); ++i) reader.read(files[i], i >= user_files);
  return {std::move(reader.rules), std::move(reader.harmless), Vocabulary(files, user_files)};
}

const Rule* RuleSet::find(std::string_view kind) const {
  const auto found = std::ranges::find(rules_, kind, &Rule::kind);
  return found == rules_.end() ? nullptr : &*found;
}

std::vector<RuleHit> RuleSet::hits(std::string_view line) const {
  std::vector<RuleHit> hits;
  for (const int index : patterns_.found_in(line)) {
    const RuleHit& hit = hit_of_pattern_[index];
    if (!hits.empty() && hits.back().rule == hit.rule) continue;
    if (hit.rule->with && !hit.rule->with->found_in(line)) continue;
    if (hit.rule->unless && hit.rule->unless->found_in(line)) continue;
    hits.push_back(hit);
  }
  return hits;
}

std::vector<RuleHit> RuleSet::hits_in_warning(std::string_view line) const {
  const auto matches = [&](const Pattern& pattern) { return pattern.found_in(line); };
  std::vector<RuleHit> found =
      std::ranges::any_of(warning_patterns_, matches) ? hits(line) : std::vector<RuleHit>{};
  std::erase_if(found, [](const RuleHit& hit) { return !hit.rule->in_warnings; });
  return found;
}

bool RuleSet::may_match_with_any_digits(std::string_view zeroed_line) const {
  std::call_once(zeroed_->once, [this] {
    std::vector<Pattern> patterns;
    patterns.reserve(hit_of_pattern_.size());
    for (const RuleHit& hit : hit_of_pattern_) patterns.push_back(hit.pattern->for_zeroed_digits());
    zeroed_->set.emplace(std::move(patterns));
  });
  return !zeroed_->set->found_in(zeroed_line).empty();
}

bool RuleSet::is_harmless(std::string_view line) const { return !harmless_.found_in(line).empty(); }

Waiver default_waiver(FailureClass failure_class) {
  switch (failure_class) {
    case FailureClass::Infrastructure:
    case FailureClass::CiGate:
    case FailureClass::Unknown:
      return Waiver::None;
    case FailureClass::GpuFault:  // running these again would harm the tests after them
    case FailureClass::Timeout:
    case FailureClass::ProcessCrash:
      return Waiver::Skip;
    case FailureClass::NumericDrift:
      return Waiver::Tolerance;
    default:
      return Waiver::Xfail;
  }
}

}  // namespace wavecheck::triage
