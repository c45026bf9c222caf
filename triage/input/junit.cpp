#include "triage/input/junit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <pugixml.hpp>

#include "support/text.hpp"
#include "triage/classify.hpp"
#include "triage/log/job_facts.hpp"
#include "triage/log/test_id.hpp"

namespace wavecheck::triage {
namespace {

constexpr int kMaxXmlDepth = 64;

/// pytest writes "a/b.py::Class::test" as the class "a.b.Class" and the name "test", and a file that it
/// could not collect as the name "a.b".
std::string case_id(pugi::xml_node node) {
  const std::string_view name = node.attribute("name").value();
  std::string_view owner = node.attribute("classname").value();
  // Our own files name the arch when they hold several.
  if (const std::size_t on = owner.rfind(" on ");
      on != std::string_view::npos && find_arch(owner.substr(on + 4)) != nullptr) {
    owner = owner.substr(0, on);
  }
  if (owner.empty() && contains(node.child("error").attribute("message").value(), "collection")) {
    return replace_all(name, ".", "/") + ".py";
  }
  if (owner.empty() || owner == name || name.starts_with(std::string(owner) + "::")) return std::string(name);
  if (owner.ends_with(".py") || contains(owner, "::")) return test_id(owner, name);
  std::vector<std::string> module;
  std::vector<std::string> classes;
  for (const std::string_view part : split(owner, '.')) {
    const bool is_class =
        !classes.empty() || (!part.empty() && std::isupper(static_cast<unsigned char>(part.front())) != 0);
    (is_class ? classes : module).emplace_back(part);
  }
  if (module.empty() || !name.starts_with("test")) {
    return contains(owner, "/") && module.size() > classes.size() ? test_id(owner, name)
                                                                  : fmt::format("{}.{}", owner, name);
  }
  classes.emplace_back(name);
  return test_id(join(module, "/") + ".py", join(classes, "::"));
}

std::string text_in(pugi::xml_node node) {
  std::string text;
  for (const pugi::xml_node child : node.children()) text += child.value();
  return text;
}

class JunitReader {
 public:
  JunitReader(LogReport& report, std::string_view xml, const RuleSet& rules)
      : report_(report), xml_(xml), rules_(rules) {}

  void read(pugi::xml_node node, int depth) {
    if (depth > kMaxXmlDepth) {
      throw InputError({report_.name, line_at(node.offset_debug())},
                       fmt::format("elements nest more than {} deep", kMaxXmlDepth));
    }
    if (std::string_view(node.name()) == "testcase") read_case(node);
    for (const pugi::xml_node child : node.children()) read(child, depth + 1);
  }

  /// Offsets must rise from call to call.
  int line_at(std::size_t offset) {
    offset = std::clamp(offset, counted_, xml_.size());
    line_ += static_cast<int>(std::ranges::count(xml_.substr(counted_, offset - counted_), '\n'));
    counted_ = offset;
    return line_;
  }

  int cases() const { return cases_; }

 private:
  /// CTest calls a test skipped when its program or a fixture is missing. Real skips name their property.
  static bool could_not_start(pugi::xml_node node) {
    const std::string_view why = node.child("skipped").attribute("message").value();
    return std::string_view(node.attribute("status").value()) == "notrun" && !why.empty() &&
           !why.starts_with("SKIP_") && why != "Disabled";
  }

  void read_case(pugi::xml_node node) {
    ++cases_;
    const std::string id = case_id(node);
    const auto first_of = [&](const char* a, const char* b) {
      return node.child(a).empty() ? node.child(b) : node.child(a);
    };
    if (const pugi::xml_node failure = first_of("failure", "error"); !failure.empty()) {
      report_.failures.push_back({id, diagnose(node, failure, id)});
    } else if (could_not_start(node)) {
      report_.failures.push_back({id, diagnose(node, node.child("skipped"), id)});
    } else if (node.attribute("name").empty()) {
      report_.gaps.emplace_back("a case has no name, as when pytest is interrupted");
    } else if (!node.child("skipped").empty() ||
               std::string_view(node.attribute("status").value()) == "notrun") {
      report_.passed.add_skip(id);
    } else {
      report_.passed.add_pass(id);
      if (const pugi::xml_node flake = first_of("flakyFailure", "flakyError"); !flake.empty()) {
        report_.retried.push_back({id, diagnose(node, flake, id)});
      }
    }
  }

  /// Lays the parts out as pytest prints them, so that the log reader applies.
  Diagnosis diagnose(pugi::xml_node node, pugi::xml_node failure, const std::string& id) {
    const std::string body = text_in(failure);
    const std::string_view message = failure.attribute("message").value();
    const bool pytest = contains(body, "\nE  ") || body.starts_with("E  ");
    const std::string text = fmt::format(
        "{}\n{}\n{}\n--- Captured output ---\n{}\n{}", pytest ? "___ test ___" : "FAIL: test (a.B)", body,
        pytest || contains(body, message) ? "" : "E   " + std::string(message),
        text_in(node.child("system-out")), text_in(node.child("system-err")));
    // Our own files give the class as the type.
    const auto recorded = find_failure_class(failure.attribute("type").value());
    Diagnosis diagnosis =
        classify_within(recorded.value_or(FailureClass::Unknown), text, message, id, rules_);
    relocate(diagnosis, line_at(failure.offset_debug()));
    return diagnosis;
  }

  LogReport& report_;
  std::string_view xml_;
  const RuleSet& rules_;
  std::size_t counted_ = 0;
  int line_ = 1;
  int cases_ = 0;
};

}  // namespace

LogReport read_junit(const std::string& name, std::string_view xml, const RuleSet& rules) {
  LogReport report{name, arch_named_in(name.substr(name.rfind('/') + 1))};
  JunitReader reader(report, xml, rules);
  pugi::xml_document document;
  if (const auto parsed =
          document.load_buffer(xml.data(), xml.size(), pugi::parse_default, pugi::encoding_utf8);
      !parsed) {
    throw InputError({name, reader.line_at(parsed.offset)},
                     fmt::format("bad XML: {}", to_lower(parsed.description())));
  }
  const std::string_view root = document.document_element().name();
  if (!root.starts_with("testsuite"))
    throw InputError({name}, "not JUnit XML: it has no <testsuites> or <testsuite> at its root");
  reader.read(document.document_element(), 0);
  if (reader.cases() == 0) report.gaps.emplace_back("it holds no test case");
  put_main_failure_first(report.failures);
  return report;
}

}  // namespace wavecheck::triage
