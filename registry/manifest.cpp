#include "registry/manifest.hpp"

#include <fmt/core.h>

#include <set>

#include "registry/sglang_tree.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace wavecheck {
namespace {

constexpr int kMostGpusPerTest = 1024;
constexpr std::string_view kDefaultSkiplists = "skiplists";

const std::vector<std::string>& entry_kind_names() {
  static const std::vector<std::string> names = {"gtest",      "launch",  "pytest",
                                                 "registered", "command", "recipe"};
  return names;
}

std::string filled_text(const YamlNode& node) {
  std::string text(trim(node.text()));
  if (text.empty()) node.fail("this value may not be empty");
  return text;
}

std::vector<std::string> filled_texts(const YamlNode& node) {
  std::vector<std::string> texts;
  for (const YamlNode& item : node.one_or_many()) texts.push_back(filled_text(item));
  return texts;
}

void reject_misplaced_keys(const YamlNode& node, EntryKind kind) {
  const auto allow_if = [&](std::string_view key, bool allowed) {
    const auto value = node.find(key);
    if (value && !allowed) value->fail(fmt::format("a {} entry takes no '{}'", to_string(kind), key));
  };
  allow_if("name", kind == EntryKind::Command);
  allow_if("command", kind == EntryKind::Command);
  allow_if("path", kind != EntryKind::Command);
  allow_if("args", kind == EntryKind::Gtest || kind == EntryKind::Pytest || kind == EntryKind::Registered);
  allow_if("batch", kind == EntryKind::Pytest);
  // A registration names these itself.
  allow_if("suite", kind != EntryKind::Registered);
  allow_if("hw", kind != EntryKind::Registered);
}

void read_entry_target(const YamlNode& node, Entry& entry) {
  if (entry.kind != EntryKind::Command) {
    entry.paths = filled_texts(node.required("path"));
    if (entry.paths.empty()) node.fail("'path' may not be empty");
    return;
  }
  entry.name = filled_text(node.required("name"));
  const YamlNode command = node.required("command");
  entry.command =
      command.is_scalar() ? std::vector<std::string>{"sh", "-c", filled_text(command)} : command.texts();
  if (entry.command.empty()) command.fail("'command' may not be empty");
}

std::map<std::string, std::string> read_entry_environment(const YamlNode& node) {
  std::map<std::string, std::string> environment;
  for (const auto& [key, value] : node.entries()) {
    const std::string name = filled_text(key);
    if (contains(name, "=")) key.fail("a variable's name may not hold '='");
    environment[name] = value.is_null() ? "" : value.text();
  }
  return environment;
}

Entry read_entry(const YamlNode& node) {
  node.allow_keys({"kind", "path", "name", "command", "args", "suite", "hw", "est_time", "timeout", "gpus",
                   "requires", "env", "batch", "on_request"});
  Entry entry;
  entry.location = node.location();
  entry.kind = static_cast<EntryKind>(node.required("kind").choice("kind", entry_kind_names()));
  reject_misplaced_keys(node, entry.kind);
  read_entry_target(node, entry);
  if (const auto value = node.find("args")) entry.arguments = value->texts();
  if (const auto value = node.find("suite")) entry.suite = filled_text(*value);
  if (const auto value = node.find("hw"))
    entry.backend = backend_names()[value->choice("backend", backend_names())];
  if (const auto value = node.find("est_time")) entry.est_time = value->non_negative_number();
  if (const auto value = node.find("timeout")) {
    entry.timeout = value->non_negative_number();
    if (*entry.timeout == 0) value->fail("'timeout' must be above 0 seconds");
  }
  if (const auto value = node.find("gpus"))
    entry.gpus = static_cast<int>(value->integer(0, kMostGpusPerTest));
  if (const auto value = node.find("requires")) entry.requirements = filled_texts(*value);
  if (const auto value = node.find("env")) entry.environment = read_entry_environment(*value);
  if (const auto value = node.find("batch")) entry.batch = value->boolean();
  if (const auto value = node.find("on_request")) entry.on_request = value->boolean();
  return entry;
}

std::optional<Manifest> manifest_at(const fs::path& root) {
  Manifest manifest;
  if (const fs::path file = root / kManifestName; fs::exists(file)) {
    manifest = parse_manifest(read_text(file), fs::proximate(file));
  } else if (!is_sglang_checkout(root)) {
    return std::nullopt;
  }
  if (manifest.entries.empty()) manifest.entries = sglang_entries(root);
  manifest.root = root;
  if (manifest.skiplists.empty() && fs::is_directory(root / kDefaultSkiplists))
    manifest.skiplists = kDefaultSkiplists;
  return manifest;
}

}  // namespace

std::string_view to_string(EntryKind kind) { return entry_kind_names().at(static_cast<std::size_t>(kind)); }

Manifest parse_manifest(const std::string& text, const std::string& file_name) {
  const YamlNode document = YamlNode::parse(text, file_name);
  document.allow_keys({"version", "skiplists", "tests", "lint"});
  document.require_version(1);
  Manifest manifest;
  if (const auto value = document.find("skiplists")) manifest.skiplists = filled_text(*value);
  std::set<std::string> command_names;
  // A project that only lints has no tests to list.
  if (document.find("lint") && !document.find("tests")) return manifest;
  for (const YamlNode& node : document.required("tests").items()) {
    const Entry& entry = manifest.entries.emplace_back(read_entry(node));
    if (entry.kind == EntryKind::Command && !command_names.insert(entry.name).second) {
      node.fail(fmt::format("an earlier command is named '{}' too", entry.name));
    }
  }
  return manifest;
}

std::optional<Manifest> find_manifest(const fs::path& folder) {
  for (fs::path root = fs::canonical(folder);; root = root.parent_path()) {
    if (auto manifest = manifest_at(root)) return manifest;
    // What lies above a repository is another project.
    if (root == root.root_path() || fs::exists(root / ".git")) return std::nullopt;
  }
}

Manifest require_manifest(const fs::path& folder) {
  if (auto manifest = find_manifest(folder)) return *std::move(manifest);
  throw InputError(fmt::format("no {} and no SGLang checkout at or above {}; `wavecheck init` writes one",
                               kManifestName, folder.string()));
}

}  // namespace wavecheck
