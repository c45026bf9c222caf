#include "registry/facts/facts.hpp"

#include <algorithm>

#include "registry/facts/test_roles.hpp"
#include "registry/python/expression.hpp"
#include "support/text.hpp"

namespace wavecheck::lint {

using python::Field;
using python::Kind;
using python::Node;

namespace {

bool defines_test_case(Node node) {
  if (node.is(Kind::ClassDefinition)) return contains(node.child(Field::Superclasses).text(), "TestCase");
  const Node bases = node.is(Kind::Call) && node.child(Field::Function).text() == "type"
                         ? python::positional_argument(node, 1)
                         : Node();
  return bases.is(Kind::Tuple) && contains(bases.text(), "TestCase");
}

bool runs_test_cases(Node statement) {
  return python::is_main_block(statement) &&
         std::ranges::any_of(statement.child(Field::Consequence).subtree(), [](Node node) {
           const std::string name = node.is(Kind::Attribute) ? python::dotted_name(node) : "";
           return name.ends_with("unittest.main") || name.ends_with("pytest.main");
         });
}

RegistryFacts read_registry_facts(const python::Module& module, const Config& config) {
  RegistryFacts facts{python::read_registrations(module)};
  const bool runs_cases = std::ranges::any_of(module.root().children(), runs_test_cases);
  const auto note_first = [](int& line, Node node) { line = line == 0 ? node.line() : line; };
  for (const Node node : module.root().subtree()) {
    if (!runs_cases && defines_test_case(node)) note_first(facts.unrun_test_case_line, node);
    if (!node.is(Kind::Call)) continue;
    if (node.child(Field::Function).text() == "pytest.main") {
      facts.calls_pytest = true;
      if (node.parent().is(Kind::ExpressionStatement)) note_first(facts.lost_status_line, node);
    }
    if (node.child(Field::Function).text() == "unittest.main" &&
        node.parent().is(Kind::ExpressionStatement)) {
      const Node exits = python::keyword_argument(node, "exit");
      if (exits && exits.text() == "False") note_first(facts.lost_status_line, node);
    }
    if (std::ranges::count(config.server_launchers, python::callee_name(node)) > 0)
      note_first(facts.server_launch_line, node);
  }
  return facts;
}

/// The lines of the innermost statement on `line`, or of the first after it. Of a compound statement that
/// starts there, all of them, so that one comment can waive a whole test.
std::pair<int, int> statement_lines(Node block, int line) {
  for (const Node statement : block.children()) {
    if (statement.last_line() < line) continue;
    for (const Node inner : statement.subtree()) {
      const bool holds_line =
          inner.is(Kind::Block) && inner.parent().line() < line && line <= inner.last_line();
      if (holds_line) return statement_lines(inner, line);
    }
    return {statement.line(), statement.last_line()};
  }
  return {line, line};
}

std::vector<Suppression> read_suppressions(const python::Module& module) {
  std::vector<Suppression> suppressions;
  for (const python::Comment& comment : module.comments()) {
    std::optional<Suppression> suppression = parse_suppression(comment.text);
    if (!suppression) continue;
    suppression->comment_line = comment.line;
    std::tie(suppression->first_line, suppression->last_line) = statement_lines(module.root(), comment.line);
    suppressions.push_back(std::move(*suppression));
  }
  return suppressions;
}

}  // namespace

std::optional<Suppression> parse_suppression(std::string_view comment) {
  constexpr std::string_view kMarker = "wavecheck:";
  const std::size_t marker = comment.find(kMarker);
  if (marker == std::string_view::npos) return std::nullopt;
  const std::string_view rest = trim(comment.substr(marker + kMarker.size()));
  if (!rest.starts_with("ignore")) return std::nullopt;
  Suppression suppression;
  suppression.whole_file = rest.starts_with("ignore-file");
  const std::size_t open = rest.find('[');
  const std::size_t close = rest.find(']', open);
  if (close == std::string_view::npos) return suppression;
  for (const std::string_view id : split(rest.substr(open + 1, close - open - 1), ','))
    suppression.ids.push_back(to_lower(trim(id)));
  const std::string_view reason = rest.substr(close + 1);
  suppression.reason = reason.substr(std::min(reason.find_first_not_of(" \t:-"), reason.size()));
  return suppression;
}

FileFacts extract_facts(std::string source, const Config& config, Depth depth) {
  const python::Module module(std::move(source));
  FileFacts facts{depth, module.error(), module.foreign_encoding(), read_suppressions(module)};
  if (module.error()) {
    facts.scopes.push_back({Scope::Kind::Module});
    return facts;
  }
  facts.registry = read_registry_facts(module, config);
  if (depth == Depth::Registry) return facts;
  const Analysis file(module, config);
  add_scopes(file, facts);
  facts.archs_without_tests = archs_without_tests(file);
  facts.smells = find_smells(file);
  facts.waivers = find_skip_waivers(file);
  std::ranges::move(find_branch_waivers(file), std::back_inserter(facts.waivers));
  std::ranges::sort(facts.waivers, {}, [](const SourceWaiver& waiver) {
    return std::tie(waiver.line, waiver.code, waiver.change);
  });
  return facts;
}

}  // namespace wavecheck::lint
