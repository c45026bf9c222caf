// What bounds a waiver besides its own condition, so that the audit sees it widen while that stays the same.
#include "registry/facts/restrictions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "registry/python/expression.hpp"

namespace wavecheck::lint {

using python::Field;
using python::Kind;
using python::Node;

namespace {

// How many names deep a condition is followed; also a bound on the stack.
constexpr int kMaxConstantDepth = 6;

Sense opposite(Sense sense) {
  if (sense == Sense::Unknown) return sense;
  return sense == Sense::Holds ? Sense::Fails : Sense::Holds;
}

bool is_logical(Node value) {
  return value.is(Kind::BooleanOperator) || value.is(Kind::NotOperator) || value.is(Kind::Comparison);
}

/// The display in `[1, 2]`, `frozenset({1, 2})` or `BAD += [3]`, or whatever else is assigned.
Node bare_value(Node value) {
  if (value.is(Kind::AugmentedAssignment)) return bare_value(value.child(Field::Right));
  const std::string_view maker = python::callee_name(value);
  const bool wraps = maker == "set" || maker == "frozenset" || maker == "tuple" || maker == "list";
  return wraps && python::positional_argument(value, 0) ? python::positional_argument(value, 0) : value;
}

bool is_collection(Node value) { return python::is_sequence(value) || value.is(Kind::Dictionary); }

/// What a test computes changes with any edit of it, and says nothing of which cases are waived.
bool is_written_out(Node value) {
  return value && std::ranges::none_of(value.subtree(), [](Node part) {
           return part.is(Kind::Function) || part.is(Kind::ClassDefinition) || part.is(Kind::Subscript) ||
                  (part.is(Kind::Call) && python::callee_name(part) != "range");
         });
}

/// A collection's items, or a dictionary's keys; any other value is its own.
void add_members(Node value, bool only_keys, std::vector<std::string>& members) {
  if (!is_collection(value)) return members.push_back(python::one_line(value));
  for (const Node item : value.children()) {
    const Node member = only_keys && item.is(Kind::Pair) ? item.child(Field::Key) : item;
    const std::optional<std::string> text = python::string_value(member);
    members.push_back(text ? "'" + *text + "'" : python::one_line(member));
  }
}

class RestrictionReader {
 public:
  explicit RestrictionReader(const Analysis& file) : file_(file) {}

  void read_guards(Node site) {
    for (Node inner = site; inner; inner = inner.parent()) {
      const Node statement = inner.parent();
      if (!statement.is(Kind::IfStatement) || inner.field() == Field::Condition || is_script_block(statement))
        continue;
      for (const Branch& branch : branches_of(statement)) {
        if (!branch.condition || branch.condition == site) break;
        const bool is_own = branch.block == inner || branch.block.parent() == inner;
        found_.push_back({fmt::format(fmt::runtime(is_own ? "if {}" : "if not ({})"),
                                      python::one_line(branch.condition))});
        read_condition(branch.condition, is_own ? Sense::Holds : Sense::Fails, 0);
        if (is_own) break;
      }
    }
  }

  void read_condition(Node condition, Sense sense, int depth) {
    if (condition.is(Kind::NotOperator))
      return read_condition(condition.child(Field::Argument), opposite(sense), depth);
    if (condition.is(Kind::BooleanOperator)) {
      read_condition(condition.child(Field::Left), sense, depth);
      return read_condition(condition.child(Field::Right), sense, depth);
    }
    for (const Node part : condition.subtree()) {
      if (part.field() == Field::Attribute || part.field() == Field::Name) continue;
      const bool is_searched = condition.is(Kind::Comparison) && part == condition.child_at(2) &&
                               condition.child_at(1).text().ends_with("in");
      const bool is_negated = is_searched && condition.child_at(1).text() != "in";
      const Sense own = is_searched || part == condition ? sense : Sense::Unknown;
      read_constant(part, is_negated ? opposite(own) : own, is_searched, depth);
    }
  }

  std::vector<Restriction> result() && { return std::move(found_); }

 private:
  void read_constant(Node name, Sense sense, bool is_searched, int depth) {
    const python::Bindings::Variable* variable = file_.bindings.variable(name);
    if (variable == nullptr || depth > kMaxConstantDepth || !seen_.emplace(variable, sense).second) return;
    if (variable->size() > 1 && python::enclosing_routine(variable->front().site)) return;
    Restriction constant{python::one_line(name)};
    bool is_constant = false;
    bool is_list = is_searched;
    for (const python::Bindings::Binding& binding : *variable) {
      const Node value = bare_value(binding.value);
      if (!is_logical(value) && !is_collection(value) && !is_written_out(value)) continue;
      is_constant = true;
      is_list &= is_collection(value);
      add_members(value, is_searched, constant.members);
      if (!is_collection(value)) read_condition(value, is_logical(value) ? sense : Sense::Unknown, depth + 1);
    }
    constant.may_gain = is_list && sense == Sense::Fails;
    constant.may_lose = is_list && sense == Sense::Holds;
    if (is_constant) found_.push_back(std::move(constant));
  }

  const Analysis& file_;
  std::set<std::pair<const python::Bindings::Variable*, Sense>> seen_;
  std::vector<Restriction> found_;
};

}  // namespace

std::vector<Restriction> restrictions_at(const Analysis& file, Node site, Node condition, Sense sense) {
  RestrictionReader reader(file);
  reader.read_guards(site);
  if (condition) reader.read_condition(condition, sense, 0);
  return std::move(reader).result();
}

std::vector<Restriction> restrictions_of_xfail(Node mark) {
  // Without `strict=`, the project's xfail_strict decides, so False is laxer still.
  std::vector<Restriction> found = {{.name = "xfail", .may_lose = true}};
  for (const char* keyword : {"strict", "run"}) {
    if (python::keyword_argument(mark, keyword).is(Kind::FalseLiteral))
      found.front().members.push_back(fmt::format("{}=False", keyword));
  }
  if (const Node strict = python::keyword_argument(mark, "strict"); strict && !strict.is(Kind::FalseLiteral))
    found.push_back({"strict=" + python::one_line(strict)});
  if (const Node raises = python::keyword_argument(mark, "raises"); raises && !raises.is(Kind::NoneLiteral)) {
    found.push_back({.name = "raises=", .may_lose = true});
    add_members(raises, false, found.back().members);
  }
  return found;
}

}  // namespace wavecheck::lint
