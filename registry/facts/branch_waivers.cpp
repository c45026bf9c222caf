// Waivers that no test framework knows of: a branch on the platform that loosens a check or leaves it out.
#include <fmt/core.h>

#include <algorithm>

#include "registry/facts/checks.hpp"
#include "registry/facts/restrictions.hpp"
#include "registry/facts/test_roles.hpp"
#include "registry/python/expression.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"

namespace wavecheck::lint {

using python::Field;
using python::Kind;
using python::Node;

namespace {

constexpr std::size_t kLongestSide = 120;

/// Which way a number loosens a check.
enum class Looser { WhenGreater, WhenSmaller, Unknown };

/// Code that ROCm gets, and what CUDA gets in its place. Either may be empty.
struct Fork {
  Node site;
  Node condition;
  ArchSet archs = 0;
  std::vector<Node> rocm;
  std::vector<Node> cuda;
};

std::string brief(Node node) { return shorten(python::one_line(node), kLongestSide); }

std::vector<Node> children_of(Node node) { return {node.children().begin(), node.children().end()}; }

bool leaves_early(const std::vector<Node>& statements) {
  return !statements.empty() &&
         (statements.back().is(Kind::ReturnStatement) || statements.back().is(Kind::ContinueStatement));
}

std::string_view last_name(Node target) {
  if (target.is(Kind::Subscript))
    return target.child(Field::Subscript).is(Kind::String) ? last_name(target.child(Field::Subscript))
                                                           : last_name(target.child(Field::Value));
  if (target.is(Kind::String)) return target.text().substr(1, target.text().size() - 2);
  if (python::is_sequence(target)) return last_name(target.child_at(0));
  return (target.is(Kind::Attribute) ? target.child(Field::Attribute) : target).text();
}

Node assignment_in(Node statement) {
  const Node inner = statement.is(Kind::ExpressionStatement) ? statement.child_at(0) : Node();
  return inner.is(Kind::Assignment) || inner.is(Kind::AugmentedAssignment) ? inner : Node();
}

bool has_fewer_items(Node ours, Node theirs) {
  if (ours.is(Kind::Comprehension)) return theirs && contains(ours.text(), " if ");
  if (!python::is_sequence(ours) || !theirs) return false;
  return python::is_sequence(theirs) ? children_of(ours).size() < children_of(theirs).size()
                                     : !ours.child_at(0);
}

/// How far a list of cases is narrowed, as a waiver's limits: by how few items it has, or how many filters.
std::vector<double> narrowness_of(Node cases) {
  if (python::is_sequence(cases)) return {-static_cast<double>(children_of(cases).size())};
  const auto words = split(cases.text(), ' ');
  return {static_cast<double>(std::ranges::count(words, "if") + std::ranges::count(words, "and"))};
}

class BranchReader {
 public:
  explicit BranchReader(const Analysis& file) : file_(file) {}

  std::vector<SourceWaiver> read() && {
    for (const Node node : file_.module.root().subtree()) {
      if (node.is(Kind::IfStatement)) read_if(node);
      if (node.is(Kind::Conditional)) read_conditional(node);
    }
    return std::move(waivers_);
  }

 private:
  Likelihood chance_of(Node part, Node whole) const {
    return file_.flow.at(part).guard.given(file_.flow.at(whole).guard);
  }
  /// Only code that both platforms reach can treat them differently.
  bool is_shared(Node node) const { return file_.flow.at(node).guard.on_cuda() > 0; }
  ArchSet reached_on(Node node) const { return file_.flow.at(node).reach.possible(); }

  void read_if(Node statement) {
    if (!is_shared(statement)) return;
    const std::vector<Branch> branches = branches_of(statement);
    Likelihood untaken;
    std::vector<Likelihood> chances;
    for (const Branch& branch : branches) {
      chances.push_back(chance_of(branch.block, statement));
      untaken = untaken - chances.back();
    }
    chances.push_back(untaken);
    const auto code_of = [&](std::size_t index) {
      if (index < branches.size()) return children_of(branches[index].block);
      return leaves_early(children_of(branches.front().block)) ? statements_after(statement)
                                                               : std::vector<Node>();
    };
    const auto cuda_lead = [](const Likelihood& chance) { return chance.on_cuda() - chance.without_gpu(); };
    const std::size_t cuda = std::ranges::max_element(chances, {}, cuda_lead) - chances.begin();
    for (std::size_t index = 0; index < chances.size(); ++index) {
      const ArchSet archs = chances[index].likelier_than_cuda() & reached_on(statement);
      if (archs == 0 || index == cuda) continue;
      const Node own = index < branches.size() ? branches[index].condition : Node();
      const Node condition = own ? own : branches.front().condition;
      read_fork({condition, condition, archs, code_of(index), code_of(cuda)});
    }
  }

  static std::vector<Node> statements_after(Node statement) {
    std::vector<Node> rest = children_of(statement.parent());
    std::erase_if(rest, [&](Node other) { return other.index() <= statement.index(); });
    return rest;
  }

  void read_fork(const Fork& fork) {
    const auto is_skip = [](Node statement) {
      return statement.is(Kind::RaiseStatement) ||
             contains(to_lower(python::callee_name(statement.child(Kind::Call))), "skip");
    };
    if (std::ranges::any_of(fork.rocm, is_skip)) return;
    if (!compare_checks(fork) && !compare_assignments(fork)) find_dropped_cases(fork);
  }

  std::vector<Check> checks_of(const std::vector<Node>& statements) const {
    std::vector<Check> checks;
    for (const Node statement : statements)
      std::ranges::move(checks_in(statement, file_.bindings), std::back_inserter(checks));
    return checks;
  }

  bool compare_checks(const Fork& fork) {
    const std::vector<Check> rocm = checks_of(fork.rocm);
    const std::vector<Check> cuda = checks_of(fork.cuda);
    const Node routine = python::enclosing_routine(fork.site);
    const bool in_test = routine && role_of(routine) == Scope::Kind::Test;
    const bool does_nothing = fork.rocm.empty() || fork.rocm.back().text() == "pass" ||
                              (leaves_early(fork.rocm) && !fork.rocm.back().child_at(0));
    if (rocm.empty() && does_nothing &&
        (!cuda.empty() || (in_test && leaves_early(fork.rocm) && !fork.cuda.empty()))) {
      add(fork, SkipAction::Skip,
          "leaves out " + (cuda.empty() ? "the rest of the test" : brief(cuda.front().site)), {});
      return true;
    }
    std::vector<std::string> changes;
    std::vector<double> limits;
    for (std::size_t index = 0; index < std::min(rocm.size(), cuda.size()); ++index) {
      if (is_looser(rocm[index], cuda[index], limits))
        changes.push_back(instead(rocm[index].site, cuda[index].site));
    }
    if (!changes.empty()) add(fork, SkipAction::Tolerance, join(changes, "; "), std::move(limits));
    return !changes.empty();
  }

  bool is_looser(const Check& rocm, const Check& cuda, std::vector<double>& limits) const {
    using enum Check::Form;
    if (rocm.form != Close && rocm.form != Floor && rocm.form != Ceiling) return false;
    const Looser direction = rocm.form == Floor ? Looser::WhenSmaller : Looser::WhenGreater;
    const bool looser = differs_loosely(rocm.limits, cuda.limits, direction, limits);
    return cuda.form == Exact || cuda.form == Equal || (cuda.form == rocm.form && looser);
  }

  /// The numbers of an expression that holds nothing else, such as `0.1`, `(1e-2, 1e-3)` or `{"atol": 1}`.
  bool collect_numbers(Node expression, std::vector<double>& numbers) const {
    if (const std::optional<double> number = constant_number(expression, file_.bindings)) {
      numbers.push_back(*number);
      return true;
    }
    if (expression.is(Kind::Pair) || expression.is(Kind::KeywordArgument))
      return collect_numbers(expression.child(Field::Value), numbers);
    if (python::callee_name(expression) == "dict") expression = expression.child(Field::Arguments);
    const bool holds_values =
        python::is_sequence(expression) || expression.is(Kind::Dictionary) || expression.is(Kind::Arguments);
    return holds_values && std::ranges::all_of(expression.children(),
                                               [&](Node part) { return collect_numbers(part, numbers); });
  }

  /// Values that differ count as looser unless they are numbers that show otherwise.
  bool differs_loosely(const std::vector<Node>& rocm, const std::vector<Node>& cuda, Looser direction,
                       std::vector<double>& limits) const {
    std::vector<double> ours;
    std::vector<double> theirs;
    const bool ours_known =
        std::ranges::all_of(rocm, [&](Node value) { return collect_numbers(value, ours); });
    const bool theirs_known =
        std::ranges::all_of(cuda, [&](Node value) { return collect_numbers(value, theirs); });
    const double sign = direction == Looser::WhenSmaller ? -1 : 1;
    if (ours_known && direction != Looser::Unknown) {
      std::ranges::transform(ours, std::back_inserter(limits), [&](double number) { return sign * number; });
    }
    if (!ours_known || !theirs_known || ours.size() != theirs.size() || direction == Looser::Unknown) {
      return !std::ranges::equal(rocm, cuda, {}, &Node::text, &Node::text);
    }
    return !std::ranges::equal(ours, theirs, [&](double a, double b) { return sign * a <= sign * b; });
  }

  /// How a variable of this name loosens checks, by its use in one or else by the name. None if it does not.
  std::optional<Looser> direction_of(std::string_view name, Node near) const {
    const Node routine = python::enclosing_routine(near);
    for (const Check& check : checks_in(routine ? routine : file_.module.root(), file_.bindings)) {
      const bool is_limit =
          std::ranges::any_of(check.limits, [&](Node limit) { return last_name(limit) == name; });

      if (is_limit) return check.form == Check::Form::Floor ? Looser::WhenSmaller : Looser::WhenGreater;
    }
    if (!matches_name(file_.config.tolerance_names, name)) return std::nullopt;
    static const Patterns ceilings = {"*tol",      "*tols", "*tol_*", "tol*",  "*toleranc*", "max_*",
                                      "*_ceiling", "delta", "*diff*", "*err*", "*latency*"};
    static const Patterns floors = {"min_*", "*_floor", "places",  "decimal",
                                    "*acc*", "*score*", "*speed*", "*throughput*"};
    if (matches_name(ceilings, name)) return Looser::WhenGreater;
    return matches_name(floors, name) ? Looser::WhenSmaller : Looser::Unknown;
  }

  /// The value that CUDA has for an assignment's target: from its own branch, else from before the fork.
  Node counterpart(Node assignment, const std::vector<Node>& other_side, Node site) const {
    const Node target = assignment.child(Field::Left);
    for (const Node statement : other_side) {
      if (assignment_in(statement).child(Field::Left).text() == target.text())
        return assignment_in(statement).child(Field::Right);
    }
    const python::Bindings::Variable* variable = file_.bindings.variable(target);
    if (variable == nullptr || variable->front().site.index() > site.index()) return {};
    return variable->front().value;
  }

  bool compare_assignments(const Fork& fork) {
    std::vector<std::string> changes;
    std::vector<double> limits;
    // In `atol = 0.1` followed by `if is_cuda(): atol = 0.01`, the ROCm side is empty.
    const bool from_rocm = !fork.rocm.empty();
    for (const Node statement : from_rocm ? fork.rocm : fork.cuda) {
      const Node assignment = assignment_in(statement);
      const bool returned = statement.is(Kind::ReturnStatement) && statement.child_at(0);
      if (!assignment && !returned) continue;
      const Node target =
          returned ? statement.enclosing(Kind::Function).child(Field::Name) : assignment.child(Field::Left);
      const std::optional<Looser> direction = direction_of(last_name(target), statement);
      if (!direction) continue;
      Node ours = returned                          ? statement.child_at(0)
                  : assignment.is(Kind::Assignment) ? assignment.child(Field::Right)
                                                    : assignment;
      Node theirs = returned ? (fork.cuda.empty() ? Node() : fork.cuda.back().child_at(0))
                             : counterpart(assignment, from_rocm ? fork.cuda : fork.rocm, fork.site);
      if (!from_rocm) std::swap(ours, theirs);
      if (ours && differs_loosely({ours}, {theirs}, *direction, limits))
        changes.push_back(describe_value(target, ours, theirs));
    }
    if (!changes.empty()) add(fork, SkipAction::Tolerance, join(changes, "; "), std::move(limits));
    return !changes.empty();
  }

  void find_dropped_cases(const Fork& fork) {
    for (const Node statement : fork.rocm) {
      const Node assignment = statement.child(Kind::Assignment);
      if (!assignment || !matches_name(file_.config.case_lists, last_name(assignment.child(Field::Left))))
        continue;
      if (has_fewer_items(assignment.child(Field::Right), counterpart(assignment, fork.cuda, fork.site)))
        return add(fork, SkipAction::Skip, "runs only " + brief(statement),
                   narrowness_of(assignment.child(Field::Right)));
    }
    if (fork.rocm.empty()) find_cuda_only_cases(fork);
  }

  void find_cuda_only_cases(const Fork& fork) {
    Node first;
    std::size_t cases = 0;
    for (const Node statement : fork.cuda) {
      const Node call = statement.child(Kind::Call);
      const Node increase = statement.child(Kind::AugmentedAssignment);
      const bool extends = python::callee_name(call) == "extend";
      const Node list = extends || python::callee_name(call) == "append"
                            ? call.child(Field::Function).child(Field::Object)
                            : increase.child(Field::Left);
      if (!list || !matches_name(file_.config.case_lists, last_name(list))) continue;
      const Node added = file_.bindings.value(extends ? call.child(Field::Arguments).child_at(0)
                                                      : increase.child(Field::Right));
      cases += python::is_sequence(added) ? children_of(added).size() : 1;
      if (!first) first = statement;
    }
    if (first) add(fork, SkipAction::Skip, "leaves out " + brief(first), {static_cast<double>(cases)});
  }

  void read_conditional(Node choice) {
    if (!is_shared(choice)) return;
    Node ours = choice.child_at(0);
    Node theirs = choice.child_at(2);
    if (chance_of(ours, choice).likelier_than_cuda() == 0) std::swap(ours, theirs);
    const ArchSet archs = chance_of(ours, choice).likelier_than_cuda() & reached_on(choice);
    if (archs == 0 || ours.is(Kind::Conditional)) return;
    const Node name = name_given_to(choice);
    if (name && matches_name(file_.config.case_lists, last_name(name)) && has_fewer_items(ours, theirs)) {
      return add({choice, choice.child_at(1), archs}, SkipAction::Skip,
                 "runs only " + describe_value(name, ours, theirs), narrowness_of(ours));
    }
    const std::optional<Looser> direction =
        name ? direction_of(last_name(name), choice) : direction_as_limit(choice);
    std::vector<double> limits;
    if (!direction || !differs_loosely({ours}, {theirs}, *direction, limits)) return;
    add({choice, choice.child_at(1), archs}, SkipAction::Tolerance,
        name ? describe_value(name, ours, theirs) : instead(ours, theirs), std::move(limits));
  }

  /// The variable, keyword, key or function whose value the expression is, or is a factor of.
  static Node name_given_to(Node expression) {
    Node holder = expression.parent();
    while (holder.is(Kind::Conditional) || holder.is(Kind::BinaryOperator) || holder.is(Kind::Tuple))
      holder = holder.parent();
    if (holder.is(Kind::Assignment) || holder.is(Kind::AugmentedAssignment)) return holder.child(Field::Left);
    if (holder.is(Kind::KeywordArgument) || holder.is(Kind::DefaultParameter))
      return holder.child(Field::Name);
    if (holder.is(Kind::ReturnStatement)) return holder.enclosing(Kind::Function).child(Field::Name);
    return holder.child(Field::Key);
  }

  std::optional<Looser> direction_as_limit(Node expression) const {
    for (Node outer = expression.parent(); outer && !outer.is(Kind::Block); outer = outer.parent()) {
      const std::optional<Check> check = read_check(outer, file_.bindings);
      if (!check || std::ranges::count(check->limits, expression) == 0) continue;
      return check->form == Check::Form::Floor ? Looser::WhenSmaller : Looser::WhenGreater;
    }
    return std::nullopt;
  }

  static std::string instead(Node ours, Node theirs) {
    return theirs ? fmt::format("{} instead of {}", brief(ours), brief(theirs)) : brief(ours);
  }

  static std::string describe_value(Node target, Node ours, Node theirs) {
    return ours.is(Kind::AugmentedAssignment) ? brief(ours)
                                              : fmt::format("{} = {}", brief(target), instead(ours, theirs));
  }

  void add(const Fork& fork, SkipAction action, std::string change, std::vector<double> limits) {
    std::string reason = file_.module.comment_for(fork.site.line());
    for (const std::vector<Node>* side : {&fork.rocm, &fork.cuda}) {
      const bool is_inside = !side->empty() && (side == &fork.rocm || fork.rocm.empty());
      if (reason.empty() && is_inside) reason = file_.module.comment_for(side->front().line());
    }
    waivers_.push_back({fork.site.line(), action, fork.archs, test_name_at(fork.site), std::move(reason),
                        python::one_line(fork.condition), std::move(change), std::move(limits),
                        restrictions_at(file_, fork.site, fork.condition, Sense::Unknown)});
  }

  const Analysis& file_;
  std::vector<SourceWaiver> waivers_;
};

}  // namespace

std::vector<SourceWaiver> find_branch_waivers(const Analysis& file) { return BranchReader(file).read(); }

}  // namespace wavecheck::lint
