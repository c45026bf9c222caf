#include "registry/facts/test_roles.hpp"

#include <algorithm>

#include "registry/python/expression.hpp"
#include "support/text.hpp"

namespace wavecheck::lint {

using python::Field;
using python::Kind;
using python::Node;

namespace {

// How many helpers deep the use of a helper or constant is followed.
constexpr int kMaxUseDepth = 6;

Node fixture_decorator(Node routine) {
  if (!routine.parent().is(Kind::Decorated)) return {};
  for (const Node decorator : routine.parent().children()) {
    const std::string_view written = decorator.text().substr(0, decorator.text().find('('));
    if (decorator.is(Kind::Decorator) && written.ends_with("fixture")) return decorator.child_at(0);
  }
  return {};
}

Node definition_of(Node statement) {
  return statement.is(Kind::Decorated) ? statement.child(Field::Definition) : statement;
}

/// Whether the automatic fixtures directly in a module or class body finish without skipping.
Likelihood set_up_survival(const Analysis& file, Node body, Node asking) {
  Likelihood survival;
  for (const Node statement : body.children()) {
    const Node routine = definition_of(statement);
    if (routine.is(Kind::Function) && routine != asking && role_of(routine) == Scope::Kind::AutouseFixture) {
      survival = survival * file.flow.survival(routine);
    }
  }
  return survival;
}

/// Whether a class's own marks and set-up, and those of its bases in this file, let its tests run.
Likelihood class_survival(const Analysis& file, Node definition, Node asking, int depth) {
  if (!definition.is(Kind::ClassDefinition) || depth > kMaxUseDepth) return Likelihood();
  Likelihood survival = set_up_survival(file, definition.child(Field::Body), asking);
  if (depth > 0) survival = survival * file.flow.class_gate(definition);
  const Node base = definition.child(Field::Superclasses).child_at(0);
  return survival * class_survival(file, file.bindings.value(base), asking, depth + 1);
}

Node constant_assignment(Node node) {
  Node statement = node;
  while (statement && !statement.is(Kind::ExpressionStatement) && !statement.is(Kind::Block))
    statement = statement.parent();
  const Node assignment = statement.child(Kind::Assignment);
  return assignment.child(Field::Left).is(Kind::Identifier) ? assignment : Node();
}

}  // namespace

Scope::Kind role_of(Node routine) {
  if (const Node fixture = fixture_decorator(routine)) {
    const bool automatic = python::keyword_argument(fixture, "autouse").is(Kind::TrueLiteral);
    return automatic ? Scope::Kind::AutouseFixture : Scope::Kind::Function;
  }
  const std::string_view name = routine.child(Field::Name).text();
  constexpr std::string_view kSetUps[] = {"setUp",        "setUpClass",  "setUpModule",  "asyncSetUp",
                                          "setup_method", "setup_class", "setup_module", "setup_function"};
  if (std::ranges::count(kSetUps, name) > 0) return Scope::Kind::AutouseFixture;
  return name.starts_with("test") ? Scope::Kind::Test : Scope::Kind::Function;
}

Node with_decorators(Node definition) {
  return definition.parent().is(Kind::Decorated) ? definition.parent() : definition;
}

Node owning_routine(Node node) {
  if (const Node routine = python::enclosing_routine(node)) return routine;
  const Node decorated = node.enclosing(Kind::Decorator).parent().child(Field::Definition);
  return decorated.is(Kind::Function) ? decorated : Node();
}

std::string_view surroundings(Node node) {
  const Node routine = owning_routine(node);
  return (routine ? with_decorators(routine) : node.enclosing(Kind::Module)).text();
}

bool names_device(std::string_view code) {
  const std::string lower = to_lower(code);
  return contains(lower, "cuda") || contains(lower, "device");
}

bool stays_on_cpu(Node node) {
  return !names_device(surroundings(node)) &&
         !contains(node.enclosing(Kind::Module).text(), "set_default_device");
}

std::string test_name_at(Node node) {
  Node named = owning_routine(node);
  if (!named) named = node.enclosing(Kind::Decorator).parent().child(Field::Definition);
  if (!named || (named.is(Kind::Function) && role_of(named) == Scope::Kind::AutouseFixture)) {
    named = node.enclosing(Kind::ClassDefinition);
  }
  std::string name;
  for (; named; named = named.enclosing(Kind::ClassDefinition)) {
    name.insert(0, std::string(named.child(Field::Name).text()) + (name.empty() ? "" : "::"));
  }
  return name;
}

Likelihood chance_to_start(const Analysis& file, Node routine) {
  Likelihood chance = file.flow.module_gate() * file.flow.gate(routine) *
                      set_up_survival(file, file.module.root(), routine) *
                      class_survival(file, routine.enclosing(Kind::ClassDefinition), routine, 0);
  for (const Node parameter : python::parameter_names(routine)) {
    const python::Bindings::Variable* global = file.bindings.global(parameter.text());
    const Node fixture = global != nullptr ? global->front().value : Node();
    if (fixture.is(Kind::Function) && fixture_decorator(fixture))
      chance = chance * file.flow.survival(fixture);
  }
  return chance;
}

ArchSet archs_without_tests(const Analysis& file) {
  ArchSet running = 0;
  for (const Node routine : file.flow.routines()) {
    if (role_of(routine) == Scope::Kind::Test)
      running |= (chance_to_start(file, routine) * file.flow.survival(routine)).possible();
  }
  // A class with none of its own may inherit them from another file.
  for (const Node statement : file.module.root().children()) {
    const Node definition = definition_of(statement);
    if (!definition.is(Kind::ClassDefinition) || !definition.child(Field::Name).text().starts_with("Test") ||
        contains(definition.text(), "def test"))
      continue;
    running |=
        (file.flow.module_gate() * file.flow.class_gate(definition) * class_survival(file, definition, {}, 0))
            .possible();
  }
  return every_amd_arch() & ~running;
}

Activity::Activity(const Analysis& file) : file_(file) {
  std::multimap<std::string_view, std::uint32_t> helpers;
  for (const Node routine : file.flow.routines()) {
    const bool is_helper = role_of(routine) == Scope::Kind::Function;
    units_[routine.index()] = is_helper ? Likelihood(0) : chance_to_start(file, routine);
    if (!is_helper) continue;
    helpers.emplace(routine.child(Field::Name).text(), routine.index());
    // Its methods come into use with the class, often without being named.
    const Node owner = routine.enclosing(Kind::ClassDefinition);
    if (owner) helpers.emplace(owner.child(Field::Name).text(), routine.index());
  }
  for (const Node node : file.module.root().subtree()) {
    const Node target = node.is(Kind::Assignment) ? node.child(Field::Left) : Node();
    if (!target.is(Kind::Identifier) || python::enclosing_routine(node)) continue;
    units_[node.index()] = Likelihood(0);
    helpers.emplace(target.text(), node.index());
  }
  const std::vector<Use> uses = find_uses(helpers);
  for (int depth = 0; depth < kMaxUseDepth; ++depth) {
    for (const Use& use : uses) units_[use.unit] = units_[use.unit].at_least(at(use.site));
  }
}

std::vector<Activity::Use> Activity::find_uses(
    const std::multimap<std::string_view, std::uint32_t>& helpers) const {
  std::vector<Use> uses;
  for (const Node node : file_.module.root().subtree()) {
    if (!node.is(Kind::Identifier) || node.field() == Field::Name ||
        (node.field() == Field::Left && node.parent().is(Kind::Assignment)))
      continue;
    const auto [first, last] = helpers.equal_range(node.text());
    // A part of a module's path may be spelt like a helper.
    if (first == last || node.enclosing(Kind::ImportFrom) || node.enclosing(Kind::ImportStatement)) continue;
    for (auto helper = first; helper != last; ++helper) uses.push_back({node, helper->second});
  }
  return uses;
}

Node Activity::unit_of(Node node) const {
  const Node routine = owning_routine(node);
  return routine ? routine : constant_assignment(node);
}

Likelihood Activity::at(Node node) const {
  const Node unit = unit_of(node);
  const auto known = unit ? units_.find(unit.index()) : units_.end();
  return file_.flow.at(node).reach * (known != units_.end() ? known->second : file_.flow.module_gate());
}

}  // namespace wavecheck::lint
