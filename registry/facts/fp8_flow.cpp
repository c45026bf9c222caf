#include "registry/facts/fp8_flow.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "registry/facts/test_roles.hpp"
#include "registry/python/expression.hpp"
#include "support/text.hpp"

namespace wavecheck::lint {

using python::Field;
using python::Kind;
using python::Node;

namespace {

// A trace that grows past this is given up, and its tensor counts as read.
constexpr std::size_t kLongestTrace = 2000;

/// The parameter that takes an argument, which is a value or a `keyword=value`.
Node parameter_for(Node function, Node argument) {
  const std::vector<Node> parameters = python::parameter_names(function);
  if (argument.is(Kind::KeywordArgument)) {
    const auto found = std::ranges::find(parameters, argument.child(Field::Name).text(), &Node::text);
    return found != parameters.end() ? *found : Node();
  }
  const bool is_bound =
      !parameters.empty() && (parameters[0].text() == "self" || parameters[0].text() == "cls");
  std::size_t position = is_bound ? 1 : 0;
  for (const Node other : argument.parent().children()) {
    if (other == argument) break;
    ++position;
  }
  return position < parameters.size() ? parameters[position] : Node();
}

bool multiplies_matrices(const Analysis& file, Node call) {
  static const Patterns products = {"*mm",      "*_mm_*", "*gemm*", "*matmul*",
                                    "*linear*", "*moe*",  "apply",  "apply_weights"};
  return matches_name(products, python::callee_name(call)) ||
         matches_name(products, file.bindings.qualified(call.child(Field::Function)));
}

bool widens(Node call) {
  static const Patterns casts = {"float", "double", "half", "bfloat16"};
  static const Patterns dtypes = {"float32", "float64", "float16", "bfloat16"};
  const std::string_view name = python::callee_name(call);
  return matches_name(casts, name) ||
         (name == "to" && matches_name(dtypes, python::dotted_name(python::argument(call, 0, "dtype"))));
}

bool names_only_the_cpu(Node node) {
  const std::string text = to_lower(surroundings(node));
  return (contains(text, "\"cpu\"") || contains(text, "'cpu'")) && !contains(text, "cuda");
}

}  // namespace

/// Where one mention of a dtype leads. It takes no account of the order of statements or of who called a
/// helper.
class Fp8Flow::Trace {
 public:
  Trace(const Fp8Flow& flow, Node dtype) : flow_(flow) { add(dtype, true); }

  bool may_reach_kernel() {
    while (!pending_.empty() && !is_read_) {
      const auto [node, has_values] = pending_.back();
      pending_.pop_back();
      follow(node, has_values);
      is_read_ |= seen_.size() > kLongestTrace;
    }
    if (is_read_) return true;
    if (!is_handed_on_) return !has_harmless_end_;
    return !std::ranges::all_of(routines_, [](const auto& routine) { return stays_on_cpu(routine.second); });
  }

 private:
  void add(Node node, bool has_values) {
    if (seen_.emplace(node.index(), has_values).second) pending_.emplace_back(node, has_values);
    routines_.emplace(owning_routine(node).index(), node);
  }

  /// Storing into `layer.weight` or `cache[i]` puts the tensor in `layer` or `cache`.
  void store(Node target, bool has_values) {
    if (python::is_sequence(target)) {
      for (const Node part : target.children()) store(part, has_values);
    } else if (const auto* variable = flow_.file_.bindings.variable(target)) {
      const auto [first, last] = flow_.uses_.equal_range(variable);
      for (auto use = first; use != last; ++use) add(use->second, has_values);
    } else if (target.is(Kind::Attribute) || target.is(Kind::Subscript)) {
      store(target.child_at(0), has_values);
    } else {
      is_read_ = true;
    }
  }

  void follow(Node node, bool has_values) {
    const Node user = node.parent();
    switch (user.kind()) {
      case Kind::Arguments:
        return pass(node, has_values);
      case Kind::Call:
        return call_method(user, has_values);
      case Kind::Assignment:
      case Kind::ForStatement:
        if (node.field() == Field::Right) store(user.child(Field::Left), has_values);
        return;
      case Kind::DefaultParameter:
        if (node.field() == Field::Value) store(user.child(Field::Name), has_values);
        return;
      case Kind::ReturnStatement:
        return give_back(node.enclosing(Kind::Function), has_values);
      case Kind::Attribute: {
        static const Patterns properties = {"dtype", "shape", "size", "numel", "stride", "device", "*dim"};
        if (!matches_name(properties, user.child(Field::Attribute).text())) add(user, has_values);
        return;
      }
      case Kind::BinaryOperator:
        is_read_ |= user.child(Field::Operation).text() == "@";
        return add(user, has_values);
      case Kind::Comparison:
      case Kind::ExpressionStatement:
      case Kind::Parameters:
      case Kind::Block:
      case Kind::Module:
        return;
      default:
        return add(user, has_values);
    }
  }

  void call_method(Node call, bool has_values) {
    if (widens(call)) {
      has_harmless_end_ = true;
    } else if (multiplies_matrices(flow_.file_, call) || python::callee_name(call) == "copy_") {
      is_read_ = true;
    } else {
      add(call, has_values);
    }
  }

  void give_back(Node function, bool has_values) {
    const auto [first, last] = flow_.calls_.equal_range(function.index());
    is_read_ |= first == last;  // a fixture, say
    for (auto call = first; call != last; ++call) add(call->second, has_values);
  }

  void pass(Node argument, bool has_values) {
    static const Patterns inspections = {"assert*", "finfo", "print", "isinstance", "subTest"};
    static const Patterns wrappers = {"to", "view", "type", "SimpleNamespace", "dict", "list", "tuple"};
    const Node call = argument.parent().parent();
    const Node function = call.child(Field::Function);
    const std::string_view name = python::callee_name(call);
    const std::string qualified = flow_.file_.bindings.qualified(function);
    if (const Node helper = flow_.file_.bindings.value(function); helper.is(Kind::Function)) {
      store(parameter_for(helper, argument), has_values);
    } else if (multiplies_matrices(flow_.file_, call)) {
      is_read_ = true;
    } else if (name.starts_with("empty") || name.starts_with("save")) {
      has_harmless_end_ = true;
      add(call, false);
    } else if (name == "append") {
      store(function.child(Field::Object), has_values);
    } else if (matches_name(wrappers, name) ||
               (qualified.starts_with("torch.") && !qualified.starts_with("torch.ops."))) {
      add(call, has_values);
    } else if (!matches_name(inspections, name)) {
      // A quantisation kernel fills its output in the hardware's flavour, whatever the tensor's dtype says.
      is_handed_on_ |= has_values || contains(name, "quant");
    }
  }

  const Fp8Flow& flow_;
  std::vector<std::pair<Node, bool>> pending_;  // each with whether it has values
  std::set<std::pair<std::uint32_t, bool>> seen_;
  std::map<std::uint32_t, Node> routines_;  // a node of each that the trace enters
  bool is_read_ = false;
  bool is_handed_on_ = false;  // to code of another file
  bool has_harmless_end_ = false;
};

Fp8Flow::Fp8Flow(const Analysis& file) : file_(file) {
  for (const Node node : file.module.root().subtree()) {
    const bool is_label = node.field() == Field::Attribute || node.field() == Field::Name;
    if (const auto* variable = is_label ? nullptr : file.bindings.variable(node))
      uses_.emplace(variable, node);
    const Node callee = node.is(Kind::Call) ? file.bindings.value(node.child(Field::Function)) : Node();
    if (callee.is(Kind::Function)) calls_.emplace(callee.index(), node);
  }
}

bool Fp8Flow::may_reach_kernel(Node dtype) const {
  const bool is_in_cpu_test =
      role_of(owning_routine(dtype)) == Scope::Kind::Test && names_only_the_cpu(dtype);
  return !is_in_cpu_test && Trace(*this, dtype).may_reach_kernel();
}

}  // namespace wavecheck::lint
