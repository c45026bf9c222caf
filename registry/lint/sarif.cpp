#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "registry/lint/output.hpp"
#include "registry/manifest.hpp"
#include "support/digest.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace wavecheck::lint {
namespace {

std::string as_uri(const fs::path& path) {
  std::string uri = path.is_absolute() ? "file://" : "";
  for (const char letter : path.lexically_normal().string()) {
    const auto byte = static_cast<unsigned char>(letter);
    uri += std::isalnum(byte) != 0 || contains("/-._~", {&letter, 1}) ? std::string(1, letter)
                                                                      : fmt::format("%{:02X}", byte);
  }
  return uri;
}

/// In SARIF a brace starts a placeholder, and "[text](target)" is a link.
Json sarif_message(std::string_view text) {
  return {{"text", replace_all(replace_all(replace_all(text, "{", "{{"), "}", "}}"), "](", "\\](")}};
}

/// Code scanning shows no result without a place, so one about the whole project points at its manifest.
Json sarif_location(const Location& location, const std::string& prefix) {
  const std::string file = location.file.empty() ? std::string(kManifestName) : location.file;
  Json json;
  json["physicalLocation"]["artifactLocation"]["uri"] = as_uri(fs::path(prefix) / file);
  json["physicalLocation"]["region"]["startLine"] = std::max(location.line, 1);
  return json;
}

/// Code scanning requires all three texts.
Json sarif_rule(const RuleInfo& rule) {
  const bool is_audit = rule.group == RuleInfo::Group::Waivers;
  Json json = {{"id", rule.id}};
  json["shortDescription"] = json["fullDescription"] = sarif_message(rule.summary);
  json["help"] = sarif_message(fmt::format("{}. See `{}` in wavecheck's docs/{}.md.", rule.summary, rule.id,
                                           is_audit ? "policy" : "lint"));
  return json;
}

/// Code scanning unfolds a flow, but shows related locations only where the message links to them.
void add_chain(const Issue& issue, const std::string& prefix, Json& result) {
  if (issue.chain.empty()) return;
  Json& flow = result["codeFlows"][0]["threadFlows"][0]["locations"];
  for (const auto& [location, action] : issue.chain) {
    Json step = sarif_location(location, prefix);
    step["message"] = sarif_message(action);
    flow.emplace_back()["location"] = std::move(step);
  }
}

}  // namespace

Json format_sarif(std::span<const Issue> issues, std::span<const RuleInfo> rules, const std::string& prefix) {
  Json run;
  Json& driver = run["tool"]["driver"];
  driver["name"] = "wavecheck";
  driver["version"] = wavecheck_version();
  for (const RuleInfo& rule : rules) driver["rules"].push_back(sarif_rule(rule));
  Json& results = run["results"] = Json::array();
  std::map<std::string, int> repeats;
  for (const Issue& issue : issues) {
    const Finding& finding = issue.finding;
    Json& result = results.emplace_back();
    result["ruleId"] = finding.id;
    result["level"] = to_string(finding.severity);
    result["message"] = sarif_message(finding.message);
    result["locations"].push_back(sarif_location(finding.location, prefix));
    const std::string identity = Digest().add(finding.id).add(finding.location.file).add(issue.key).hex();
    result["partialFingerprints"]["wavecheck/v1"] = fmt::format("{}:{}", identity, repeats[identity]++);
    add_chain(issue, prefix, result);
  }
  Json log;
  log["version"] = "2.1.0";
  log["$schema"] = "https://json.schemastore.org/sarif-2.1.0.json";
  log["runs"].push_back(std::move(run));
  return log;
}

}  // namespace wavecheck::lint
