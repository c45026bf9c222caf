#include "support/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <sstream>
#include <unordered_set>

#include "support/text.hpp"

namespace wavecheck {

struct YamlNode::Value {
  enum class Kind { Null, Scalar, List, Map };

  Kind kind;
  std::shared_ptr<const std::string> file;
  int line;
  std::string text;
  std::vector<YamlNode> children;  // a map's keys and values alternate
  // With every alias written out:
  std::int64_t expanded_values = 1;
  std::uint64_t expanded_bytes = 0;
  unsigned depth = 0;
};

constexpr std::int64_t kMostYamlValues = 1'000'000;
constexpr const char* kTooDeep = "nested more than 100 levels deep";

/// Builds the tree from yaml-cpp's events, which, unlike its nodes, show repeated keys and aliases.
class YamlBuilder final : public YAML::EventHandler {
  using Value = YamlNode::Value;
  using Kind = Value::Kind;

 public:
  explicit YamlBuilder(const std::string& file) : file_(std::make_shared<const std::string>(file)) {}

  YamlNode root() const { return root_ ? *root_ : YamlNode(make(Kind::Null, {})); }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    auto value = make(Kind::Null, mark);
    // The parser marks a missing value at the next token, which may be lines below its key.
    if (!open_.empty() && open_.back().value->kind == Kind::Map &&
        open_.back().value->children.size() % 2 == 1) {
      value->line = open_.back().value->children.back().value_->line;
    }
    finish(value, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      throw InputError({*file_, mark.line + 1}, "an alias refers to its own parent");
    attach(found->second);
  }
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                const std::string& text) override {
    auto value = make(Kind::Scalar, mark);
    value->text = text;
    value->expanded_bytes = text.size();
    finish(value, anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open_.push_back({make(Kind::List, mark), anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open_.push_back({make(Kind::Map, mark), anchor});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override {
    resolve_keys(*open_.back().value);
    close();
  }

 private:
  struct Open {
    std::shared_ptr<Value> value;
    YAML::anchor_t anchor;
  };

  std::shared_ptr<Value> make(Kind kind, const YAML::Mark& mark) const {
    return std::make_shared<Value>(Value{kind, file_, mark.line + 1});
  }

  void close() {
    const Open closed = std::move(open_.back());
    open_.pop_back();
    finish(closed.value, closed.anchor);
  }

  void finish(const std::shared_ptr<Value>& value, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_.insert_or_assign(anchor, YamlNode(value));
    attach(YamlNode(value));
  }

  void attach(const YamlNode& node) {
    if (open_.empty()) {
      if (node.is_null()) return;
      if (root_) node.fail("the file holds more than one YAML document");
      root_ = node;
      return;
    }
    Value& parent = *open_.back().value;
    parent.children.push_back(node);
    parent.expanded_values += node.value_->expanded_values;
    parent.expanded_bytes += node.value_->expanded_bytes;
    parent.depth = std::max(parent.depth, node.value_->depth + 1);
    if (parent.expanded_values > kMostYamlValues)
      node.fail("more than a million values once aliases are expanded");
    if (parent.expanded_bytes > 64 << 20) node.fail("more than 64 MiB of text once aliases are expanded");
    if (parent.depth > 100) node.fail(kTooDeep);
  }

  static void resolve_keys(Value& map) {
    std::vector<YamlNode> resolved;
    std::vector<YamlNode> merged;
    std::unordered_set<std::string> seen;
    for (std::size_t i = 0; i + 1 < map.children.size(); i += 2) {
      const std::string key = map.children[i].text();
      if (key == "<<") {
        std::ranges::copy(map.children[i + 1].one_or_many(), std::back_inserter(merged));
        continue;
      }
      if (!seen.insert(key).second) map.children[i].fail(fmt::format("key '{}' is given twice", key));
      resolved.insert(resolved.end(), {map.children[i], map.children[i + 1]});
    }
    for (const YamlNode& source : merged) {
      for (const auto& [key, value] : source.entries()) {
        if (seen.insert(key.text()).second) resolved.insert(resolved.end(), {key, value});
      }
    }
    map.children = std::move(resolved);
  }

  std::shared_ptr<const std::string> file_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  std::optional<YamlNode> root_;
};

namespace {

std::string describe_yaml(const YamlNode& node) {
  if (node.is_scalar()) return fmt::format("'{}'", node.text().substr(0, 60));
  if (node.is_null()) return "nothing";
  return node.is_list() ? "a list" : "a map";
}

constexpr std::string_view kNoBreakSpace = "\u00a0";

/// The parser's errors name what it expected, and seldom the slip that caused them.
std::string yaml_slip(std::string_view text, const YAML::Exception& error) {
  if (contains(error.msg, "anchor") || contains(error.msg, "alias"))
    return " (put quotes around text that starts with *)";
  const std::vector<std::string_view> lines = split(text, '\n');
  for (int index = error.mark.line; index >= std::max(error.mark.line - 1, 0); --index) {
    const std::string_view line = index < std::ssize(lines) ? lines[index] : "";
    if (line.starts_with("```")) return " (remove the Markdown code fence)";
    if (contains(line.substr(0, line.find_first_not_of(" \t")), "\t"))
      return fmt::format(" (line {} is indented with a tab; use spaces)", index + 1);
  }
  return "";
}

[[noreturn]] void fail_expecting(const YamlNode& node, std::string_view expected) {
  node.fail(fmt::format("expected {}, found {}", expected, describe_yaml(node)));
}

}  // namespace

YamlNode YamlNode::load(const fs::path& path) { return parse(read_text(path), path.string()); }

YamlNode YamlNode::parse(const std::string& written, const std::string& file_name) {
  // Text that was copied from a web page has no-break spaces, which nobody can see or means.
  const std::string text =
      replace_all(replace_all(replace_all(written, "\r\n", "\n"), "\r", "\n"), kNoBreakSpace, " ");
  if (const std::size_t at = text.find('\0'); at != std::string::npos) {
    const int line = 1 + static_cast<int>(std::count(text.data(), text.data() + at, '\n'));
    throw InputError({file_name, line}, "invalid YAML: the file holds a NUL byte");
  }
  // The parser holds all of a [...] or {...} before the builder sees any of it.
  if (std::ranges::count_if(text, [](char c) { return c == ',' || c == '[' || c == '{'; }) > kMostYamlValues)
    throw InputError({file_name}, "more than a million values, going by its commas and brackets");
  std::istringstream stream(text);
  YamlBuilder builder(file_name);
  try {
    YAML::Parser parser(stream);
    // On some stray tokens yaml-cpp yields empty documents without end.
    constexpr int kMostDocuments = 16;
    for (int documents = 0; parser.HandleNextDocument(builder);) {
      if (++documents > kMostDocuments)
        throw InputError({file_name}, "invalid YAML: stray text after the document");
    }
  } catch (const YAML::DeepRecursion& error) {
    throw InputError({file_name, error.mark.line + 1}, kTooDeep);
  } catch (const YAML::Exception& error) {
    throw InputError({file_name, error.mark.line + 1}, "invalid YAML: " + error.msg + yaml_slip(text, error));
  }
  return builder.root();
}

Location YamlNode::location() const { return {*value_->file, value_->line}; }
void YamlNode::fail(const std::string& cause) const { throw InputError(location(), cause); }

bool YamlNode::is_null() const { return value_->kind == Value::Kind::Null; }
bool YamlNode::is_scalar() const { return value_->kind == Value::Kind::Scalar; }
bool YamlNode::is_list() const { return value_->kind == Value::Kind::List; }
bool YamlNode::is_map() const { return value_->kind == Value::Kind::Map; }

std::string YamlNode::text() const {
  if (!is_scalar()) fail_expecting(*this, "text");
  return value_->text;
}

std::string YamlNode::word() const { return to_lower(trim(text())); }

std::size_t YamlNode::choice(std::string_view what, const std::vector<std::string>& choices) const {
  const auto found = std::ranges::find(choices, word());
  if (found == choices.end()) fail(fmt::format("unknown {} '{}'{}", what, text(), suggest(word(), choices)));
  return found - choices.begin();
}

bool YamlNode::boolean() const {
  const std::string value = is_scalar() ? word() : "";
  if (value == "true" || value == "yes" || value == "on") return true;
  if (value == "false" || value == "no" || value == "off") return false;
  fail_expecting(*this, "true or false");
}

std::int64_t YamlNode::integer(std::int64_t min, std::int64_t max) const {
  const auto value = is_scalar() ? parse_integer(value_->text) : std::nullopt;
  if (!value) fail_expecting(*this, "an integer");
  if (*value >= min && *value <= max) return *value;
  fail_expecting(*this, max == INT64_MAX ? fmt::format("an integer of at least {}", min)
                                         : fmt::format("an integer from {} to {}", min, max));
}

double YamlNode::number() const {
  const std::string value = is_scalar() ? replace_all(replace_all(word(), ".inf", "inf"), ".nan", "nan") : "";
  if (const auto parsed = parse_number(value)) return *parsed;
  fail_expecting(*this, "a number");
}

double YamlNode::non_negative_number() const {
  const double value = number();
  if (!std::isfinite(value) || value < 0) fail_expecting(*this, "a finite number that is not negative");
  return value;
}

std::vector<YamlNode> YamlNode::items() const {
  if (!is_list() && !is_null()) fail_expecting(*this, "a list");
  return value_->children;
}

std::vector<YamlNode> YamlNode::one_or_many() const { return is_list() ? items() : std::vector{*this}; }

std::vector<std::string> YamlNode::texts() const {
  std::vector<std::string> values;
  for (const YamlNode& item : one_or_many()) values.push_back(item.text());
  return values;
}

std::vector<YamlNode::Entry> YamlNode::entries() const {
  if (!is_map() && !is_null()) fail_expecting(*this, "a map of keys and values");
  std::vector<Entry> pairs;
  const auto& children = value_->children;
  for (std::size_t i = 0; i < children.size(); i += 2) pairs.push_back({children[i], children[i + 1]});
  return pairs;
}

std::optional<YamlNode> YamlNode::find(std::string_view key) const {
  if (!is_map() && !is_null()) fail_expecting(*this, "a map of keys and values");
  std::optional<YamlNode> found;
  const auto& children = value_->children;
  for (std::size_t i = 0; i < children.size(); i += 2) {
    if (!equals_ignoring_case(trim(children[i].value_->text), key)) continue;
    if (found) children[i].fail(fmt::format("key '{}' is given twice", key));
    found = children[i + 1];
  }
  return found;
}

YamlNode YamlNode::required(std::string_view key) const {
  if (auto found = find(key)) return *std::move(found);
  fail(fmt::format("missing key '{}'", key));
}

void YamlNode::allow_keys(std::initializer_list<std::string_view> keys) const {
  for (const Entry& entry : entries()) {
    const std::string key = entry.key.word();
    if (std::ranges::any_of(keys, [&](std::string_view known) { return equals_ignoring_case(known, key); }))
      continue;
    entry.key.fail(
        fmt::format("unknown key '{}'{}", entry.key.text(), suggest(key, {keys.begin(), keys.end()})));
  }
}

void YamlNode::require_version(int newest) const {
  const auto version = find("version");
  if (!version) fail(fmt::format("missing key 'version'; start the file with 'version: {}'", newest));
  if (version->integer(1) > newest) {
    version->fail(fmt::format("version {} needs a newer wavecheck; this one reads up to version {}",
                              version->text(), newest));
  }
}

std::string yaml_scalar(std::string_view text) {
  YAML::Emitter emitter;
  emitter << YAML::Flow << YAML::BeginSeq;
  if (contains(text, kNoBreakSpace)) emitter << YAML::DoubleQuoted;  // which escapes it
  emitter << std::string(text) << YAML::EndSeq;
  const std::string_view list = emitter.c_str();
  return std::string(list.substr(1, list.size() - 2));
}

}  // namespace wavecheck
