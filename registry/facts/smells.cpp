// CUDA assumptions that a test file shows by itself.
#include <algorithm>
#include <set>

#include "registry/facts/checks.hpp"
#include "registry/facts/fp8_flow.hpp"
#include "registry/facts/test_roles.hpp"
#include "registry/python/expression.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace wavecheck::lint {

using python::Field;
using python::Kind;
using python::Node;

namespace {

// How many assignments and helpers back a compared value is followed.
constexpr int kMaxOriginDepth = 4;
constexpr std::size_t kLongestSmellCode = 100;

bool mentions_any(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return contains(text, word); });
}

bool is_raw_ocp_fp8(Node node) {
  if (!node.is(Kind::Attribute)) return false;
  const std::string_view name = node.child(Field::Attribute).text();
  if (name != "float8_e4m3fn" && name != "float8_e5m2") return false;
  const Node user = node.parent().is(Kind::Arguments) ? node.parent().parent() : node.parent();
  const bool only_inspected = user.is(Kind::Comparison) || user.parent().is(Kind::Comparison) ||
                              python::callee_name(user) == "finfo" ||
                              python::callee_name(user).starts_with("assert");
  return !only_inspected && !contains(surroundings(node), "fnuz");
}

bool hides_every_gpu(const Analysis& file, Node node) {
  if (!node.is(Kind::String) && !node.is(Kind::Identifier)) return false;
  if (!contains(node.text(), "_VISIBLE_DEVICES") || !mentions_any(node.text(), {"CUDA_", "HIP_", "ROCR_"}))
    return false;
  const std::string text = python::string_wording(node).value_or(std::string(node.text()));
  if (text.ends_with("_VISIBLE_DEVICES=")) return node.is(Kind::String) && python::is_sequence(node.parent());
  if (!text.ends_with("_VISIBLE_DEVICES"))
    return mentions_any(text, {"DEVICES= ", "DEVICES=-1", "DEVICES=''", "DEVICES=\"\""});
  const Node parent = node.parent();
  Node value;
  if (parent.is(Kind::Pair) || parent.is(Kind::KeywordArgument)) value = parent.child(Field::Value);
  if (parent.is(Kind::Subscript) && parent.field() == Field::Left)
    value = parent.parent().child(Field::Right);
  if (parent.is(Kind::Arguments) && mentions_any(python::callee_name(parent.parent()), {"set", "put"}))
    value = parent.child_at(1);
  const std::optional<std::string> devices = python::string_value(file.bindings.value(value));
  return devices == "" || devices == "-1";
}

bool names_cuda_backend(const Analysis& file, Node expression) {
  return std::ranges::any_of(expression.subtree(), [&](Node node) {
    if (node.is(Kind::String))
      return std::ranges::count(file.config.cuda_backend_names,
                                to_lower(python::string_value(node).value_or(""))) > 0;
    return (node.is(Kind::Attribute) || node.is(Kind::Identifier)) &&
           matches_name(file.config.cuda_backends, python::dotted_name(node));
  });
}

/// The expressions that a name takes its values from: what is assigned, looped over, or given by
/// parametrize().
std::vector<Node> sources_of(const Analysis& file, Node name) {
  const python::Bindings::Variable* variable =
      name.field() != Field::Attribute ? file.bindings.variable(name) : nullptr;
  if (variable == nullptr || !variable->back().imported.empty()) return {};
  const auto& [site, value, imported] = variable->back();
  if (value.is(Kind::Function) || value.is(Kind::ClassDefinition)) return {};
  if (value) return {value};
  if (!site.enclosing(Kind::Parameters)) return {site.enclosing(Kind::ForStatement).child(Field::Right)};
  std::vector<Node> cases;
  for (const Node decorator : with_decorators(python::enclosing_routine(name)).children()) {
    const Node call = decorator.is(Kind::Decorator) ? decorator.child_at(0) : Node();
    if (contains(python::positional_argument(call, 0).text(), name.text()))
      cases.push_back(file.bindings.value(python::positional_argument(call, 1)));
  }
  return cases;
}

bool may_be_cuda_backend(const Analysis& file, Node expression, int depth) {
  if (depth > 2 || mentions_any(to_lower(expression.text()), {"hip", "rocm"})) return false;
  if (names_cuda_backend(file, expression)) return true;
  return std::ranges::any_of(expression.subtree(), [&](Node name) {
    return name.is(Kind::Identifier) && std::ranges::any_of(sources_of(file, name), [&](Node source) {
             return (depth == 0 || !source.is(Kind::Call)) && may_be_cuda_backend(file, source, depth + 1);
           });
  });
}

bool asserts_cuda_backend(const Analysis& file, const Check& check) {
  if (check.form != Check::Form::Equal || !mentions_any(to_lower(check.site.text()), {"backend", "impl"}))
    return false;
  // A test that fakes the platform, or that reads back parsed arguments, resolves nothing on this GPU.
  const std::string_view around = surroundings(check.site);
  if (mentions_any(around, {"patch", "Mock", "Fake"}) &&
      mentions_any(around, {"platform", "Platform", "is_cuda", "is_hip", "is_sm", "get_attn_backend"}))
    return false;
  if (mentions_any(check.subject.text(), {"args.", "config.", "supported"})) return false;
  const auto is_written = [&](Node side) {
    return python::is_constant(side) || !python::dotted_name(side).empty();
  };
  if (is_written(check.subject) && names_cuda_backend(file, check.subject)) return true;
  return may_be_cuda_backend(file, check.expected, 0);
}

/// How a compared value came about.
struct Origin {
  bool rounds_freely = false;  // by an operation that a library may fuse or reorder
  bool arithmetic = false;
  bool integral = false;
};

void trace_origin(const Analysis& file, Node node, int depth, Origin& origin) {
  static const Patterns rounding = {
      "addcmul*", "addcdiv*", "addmm",  "matmul", "mm",   "bmm",  "einsum", "linear",
      "conv?d",   "*softmax", "*_norm", "rsqrt",  "sqrt", "exp",  "log",    "sigmoid",
      "silu",     "gelu",     "tanh",   "sin",    "cos",  "mean", "lerp",   "scaled_dot_product_attention"};
  static const Patterns integral = {"arg*",   "int",    "long",  "bool",  "randint", "randperm", "nonzero",
                                    "arange", "zeros*", "ones*", "full*", "tensor",  "empty*"};
  if (!node || depth > kMaxOriginDepth) return;
  if (node.is(Kind::Identifier))
    return trace_origin(file, file.bindings.latest_value(node), depth + 1, origin);
  if (node.is(Kind::Subscript)) return trace_origin(file, node.child(Field::Value), depth, origin);
  if (node.is(Kind::BinaryOperator)) {
    const std::string_view operation = node.child(Field::Operation).text();
    origin.rounds_freely |= operation == "@";
    const bool scaled = constant_number(node.child(Field::Left), file.bindings) ||
                        constant_number(node.child(Field::Right), file.bindings);
    origin.arithmetic |= !scaled && operation.size() == 1 && contains("+-*/", operation);
    for (const Field side : {Field::Left, Field::Right})
      trace_origin(file, node.child(side), depth + 1, origin);
  }
  if (!node.is(Kind::Call)) return;
  const Node function = node.child(Field::Function);
  if (const Node helper = file.bindings.value(function); helper.is(Kind::Function)) {
    for (const Node part : helper.subtree()) {
      if (part.is(Kind::ReturnStatement)) trace_origin(file, part.child_at(0), depth + 1, origin);
    }
  } else if (matches_name(integral, python::callee_name(node))) {
    origin.integral |= !origin.rounds_freely;
  } else if (function.is(Kind::Attribute)) {
    origin.rounds_freely |= matches_name(rounding, python::callee_name(node));
    trace_origin(file, function.child(Field::Object), depth, origin);
  }
}

bool compares_computed_floats(const Analysis& file, const Check& check) {
  if (check.form != Check::Form::Exact || !check.expected) return false;
  const auto producer = [&](Node side) {
    return (side.is(Kind::Identifier) ? file.bindings.latest_value(side) : side)
        .child(Field::Function)
        .text();
  };
  // The same function on both sides tests that it is deterministic.
  if (!producer(check.subject).empty() && producer(check.subject) == producer(check.expected)) return false;
  Origin origin;
  for (const Node side : {check.subject, check.expected}) trace_origin(file, side, 0, origin);
  if (!origin.rounds_freely && !origin.arithmetic) return false;
  const std::string_view source = file.module.root().text();
  // In a file that says where it wants the GPU, a test that makes its inputs without saying so is on the CPU.
  if (contains(surroundings(check.site), "torch.rand") && stays_on_cpu(check.site) && names_device(source))
    return false;
  if (origin.rounds_freely) return true;
  return !origin.integral && mentions_any(source, {"\"cuda", "'cuda", ".cuda()"}) &&
         mentions_any(source, {"randn", "rand(", "float16"});
}

std::string_view smell_at(const Analysis& file, Node node) {
  if (is_raw_ocp_fp8(node)) return "raw-ocp-fp8";
  if (hides_every_gpu(file, node)) return "hidden-gpu";
  const std::optional<Check> check = read_check(node, file.bindings);
  if (!check) return {};
  if (asserts_cuda_backend(file, *check)) return "backend-assertion";
  return compares_computed_floats(file, *check) ? "exact-float-compare" : "";
}

}  // namespace

std::vector<Smell> find_smells(const Analysis& file) {
  const auto is_test = [](Node routine) { return role_of(routine) != Scope::Kind::Function; };
  if (std::ranges::none_of(file.flow.routines(), is_test) &&
      !contains(file.module.root().text(), "register_amd_ci"))
    return {};
  std::optional<Activity> activity;
  std::optional<Fp8Flow> fp8;
  std::set<std::pair<std::string_view, std::string>> reported;
  std::vector<Smell> smells;
  for (const Node node : file.module.root().subtree()) {
    const std::string_view id = smell_at(file, node);
    if (id.empty()) continue;
    if (id == "raw-ocp-fp8" && !(fp8 ? *fp8 : fp8.emplace(file)).may_reach_kernel(node)) continue;
    if (!activity) activity.emplace(file);
    const ArchSet archs = activity->at(node).as_likely_as_cuda();
    std::string scope = test_name_at(node);
    // One fix usually covers a whole test, so each is named once.
    if (archs == 0 || !reported.emplace(id, scope).second) continue;
    smells.push_back({std::string(id), node.line(), std::move(scope),
                      shorten(python::one_line(node), kLongestSmellCode), archs});
  }
  return smells;
}

}  // namespace wavecheck::lint
