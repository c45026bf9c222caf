#include "registry/facts/conditions.hpp"

#include <utility>

#include "registry/facts/capability.hpp"
#include "registry/python/expression.hpp"
#include "support/text.hpp"

namespace wavecheck::lint {

using python::Field;
using python::Kind;
using python::Node;

namespace {

// How many predicates deep to read: enough for real code, and a bound on the stack.
constexpr int kMaxPredicateDepth = 3;

Likelihood cuda_feature() { return Likelihood::by_vendor(Likelihood::kUnknown, 0); }

bool probes_for_package(std::string_view function) {
  static const Patterns names = {"find_spec", "*available*", "*installed*", "has_*", "*exists"};
  return matches_name(names, function);
}

bool reads_environment(std::string_view function) {
  static const Patterns names = {"getenv", "environ.get", "get_bool_env_var"};
  return matches_name(names, function);
}

}  // namespace

bool Conditions::is_cuda_only(std::string_view module) const {
  return !containing_package(config_.cuda_only_packages, module).empty();
}

Likelihood Conditions::truth(Node expression) {
  switch (expression.kind()) {
    case Kind::TrueLiteral:
      return Likelihood(1);
    case Kind::FalseLiteral:
    case Kind::NoneLiteral:
      return Likelihood(0);
    case Kind::NotOperator:
      return !truth(expression.child(Field::Argument));
    case Kind::BooleanOperator: {
      const Likelihood left = truth(expression.child(Field::Left));
      const Likelihood right = truth(expression.child(Field::Right));
      return expression.child(Field::Operation).text() == "and" ? left * right : left + !left * right;
    }
    case Kind::Conditional: {
      const Likelihood test = truth(expression.child_at(1));
      return test * truth(expression.child_at(0)) + !test * truth(expression.child_at(2));
    }
    case Kind::NamedExpression:
      return truth(expression.child(Field::Value));
    case Kind::Comparison:
      return truth_of_comparison(expression);
    case Kind::Call:
      return truth_of_call(expression);
    case Kind::Identifier:
    case Kind::Attribute:
      return truth_of_variable(expression);
    default:
      return Likelihood::unknown();
  }
}

void Conditions::assign(Node name, const Likelihood& value, const Likelihood& weight) {
  const python::Bindings::Variable* variable = bindings_.variable(name);
  if (variable == nullptr) return;
  const auto [known, first] = variables_.emplace(variable, value);
  if (!first) known->second = weight * value + !weight * known->second;
}

Likelihood Conditions::truth_of_comparison(Node comparison) {
  if (comparison.child_at(3)) return Likelihood::unknown();
  if (const auto capable = truth_of_capability_test(comparison, bindings_)) return *capable;
  const Node left = comparison.child_at(0);
  const Node right = comparison.child_at(2);
  const std::string_view relation = comparison.child_at(1).text();
  const bool negated = relation == "!=" || contains(relation, "not");
  const bool equates = negated || relation == "==" || relation == "is" || relation == "in";
  const auto signed_as_written = [&](const Likelihood& value) { return negated ? !value : value; };

  if (equates && (right.is(Kind::NoneLiteral) || right.is(Kind::FalseLiteral) || right.text() == "0"))
    return signed_as_written(!truth(left));
  if (equates && (right.is(Kind::TrueLiteral) || right.text() == "\"1\""))
    return signed_as_written(truth(left));
  if (relation == ">" && right.text() == "0") return truth(left);
  const ArchSet archs = equates && contains(comparison.text(), "gfx") ? archs_mentioned(comparison) : 0;
  return archs != 0 ? signed_as_written(Likelihood::on_archs(archs)) : Likelihood::unknown();
}

Likelihood Conditions::truth_of_call(Node call) {
  const Node function = call.child(Field::Function);
  const std::string_view name = python::callee_name(call);
  const Node first = python::positional_argument(call, 0);
  if (name == "bool") return truth(first);
  if (name == "getattr") {
    const std::string attribute = python::string_value(python::positional_argument(call, 1)).value_or("");
    return truth_of_name(bindings_.qualified(first) + "." + attribute).value_or(Likelihood::unknown());
  }
  if (name == "hasattr" && python::dotted_name(first).ends_with("torch.version")) return Likelihood(1);
  if (const std::optional<std::string> text = python::string_value(first)) {
    if (probes_for_package(name) && is_cuda_only(*text)) return cuda_feature();
    if (reads_environment(python::dotted_name(function)))
      return truth_of_name(*text).value_or(Likelihood::unknown());
  }
  if (first && (name == "startswith" || name == "any" || matches_name(config_.rocm_feature_checks, name))) {
    if (const ArchSet archs = archs_mentioned(call.child(Field::Arguments)); archs != 0)
      return Likelihood::on_archs(archs);
  }
  if (const Node definition = bindings_.value(function); definition.is(Kind::Function)) {
    // The name is_sm90_supported says more than a capability of 9, which gfx942 has too.
    if (matches_name(config_.cuda_feature_checks, name) && contains(definition.text(), "capability"))
      return cuda_feature();
    if (const Likelihood result = truth_of_function(definition); result.depends_on_platform()) return result;
  }
  // SGLang reads its environment variables as `envs.NAME.get()`.
  const Node named = name == "get" && !first ? function.child(Field::Object) : function;
  if (const std::optional<Likelihood> known = truth_of_name(bindings_.qualified(named))) return *known;
  return truth_of_name(name).value_or(Likelihood::unknown());
}

Likelihood Conditions::truth_of_variable(Node name) const {
  // A value that is the same everywhere may be a cache or a switch that other code changes.
  const auto assigned = variables_.find(bindings_.variable(name));
  if (assigned != variables_.end() && assigned->second.depends_on_platform()) return assigned->second;
  // A tensor on an AMD GPU says that it is_cuda.
  if (name.child(Field::Attribute).text() == "is_cuda") return Likelihood::unknown();
  if (const std::optional<Likelihood> known = truth_of_name(python::dotted_name(name))) return *known;
  return bindings_.value(name) == name
             ? truth_of_name(bindings_.qualified(name)).value_or(Likelihood::unknown())
             : Likelihood::unknown();
}

std::optional<Likelihood> Conditions::truth_of_name(std::string_view dotted) const {
  if (dotted.empty()) return std::nullopt;
  if (matches_name(config_.rocm_checks, dotted)) return Likelihood::by_vendor(0, 1);
  if (matches_name(config_.cuda_checks, dotted)) return Likelihood::by_vendor(1, 0);
  if (matches_name(config_.gpu_checks, dotted)) return Likelihood::gpu_visible();
  if (matches_name(config_.other_platform_checks, dotted)) return Likelihood(0);
  if (matches_name(config_.rocm_feature_checks, dotted))
    return Likelihood::by_vendor(0, Likelihood::kUnknown);
  if (matches_name(config_.cuda_feature_checks, dotted)) return cuda_feature();
  const ArchSet archs = archs_of_name(dotted);
  return archs != 0 ? std::optional(Likelihood::on_archs(archs)) : std::nullopt;
}

ArchSet Conditions::archs_of_name(std::string_view dotted) const {
  for (const auto& [pattern, archs] : config_.arch_names) {
    if (matches_name({pattern}, dotted)) return archs;
  }
  static const Patterns arch_predicates = {"is_gfx*", "on_gfx*"};
  return matches_name(arch_predicates, dotted)
             ? archs_named_in(to_lower(dotted.substr(dotted.rfind('.') + 1)))
             : 0;
}

ArchSet Conditions::archs_mentioned(Node expression) const {
  ArchSet archs = 0;
  for (const Node node : expression.subtree()) {
    if (node.is(Kind::Identifier)) archs |= archs_of_name(node.text());
    const Node value = node.is(Kind::Identifier) ? bindings_.value(node) : Node();
    for (const Node part : (python::is_sequence(value) ? value : node).subtree()) {
      if (!part.is(Kind::String) || !(part == node || value)) continue;
      const std::string text = python::string_value(part).value_or("");
      if (text.starts_with("gfx")) archs |= archs_named_in(text);
    }
  }
  return archs;
}

Likelihood Conditions::truth_of_function(Node function) {
  if (const auto known = functions_.find(function.index()); known != functions_.end()) return known->second;
  if (call_depth_ >= kMaxPredicateDepth) return Likelihood::unknown();
  ++call_depth_;
  Likelihood truthy(0);
  add_returns(function.child(Field::Body), Likelihood(), truthy);
  --call_depth_;
  return functions_[function.index()] = truthy;
}

Likelihood Conditions::add_returns(Node block, Likelihood reach, Likelihood& truthy) {
  for (const Node statement : block.children()) {
    if (statement.is(Kind::ReturnStatement)) {
      if (statement.child_at(0)) truthy = truthy + reach * truth(statement.child_at(0));
      return Likelihood(0);
    }
    if (statement.is(Kind::IfStatement)) {
      const Likelihood taken = reach * truth(statement.child(Field::Condition));
      const Likelihood fell_out = add_returns(statement.child(Field::Consequence), taken, truthy);
      reach =
          fell_out + add_returns(statement.child(Kind::ElseClause).child(Field::Body), reach - taken, truthy);
    } else if (statement.is(Kind::TryStatement)) {
      // In a probe such as `try: import flashinfer`, the handler is taken to give a false result.
      reach = add_returns(statement.child(Field::Body), reach, truthy);
    } else if (statement.is(Kind::ImportStatement) || statement.is(Kind::ImportFrom)) {
      for (const python::ImportedName& name : python::imported_names(statement)) {
        if (is_cuda_only(name.module)) reach = reach * cuda_feature();
      }
    }
  }
  return reach;
}

}  // namespace wavecheck::lint
