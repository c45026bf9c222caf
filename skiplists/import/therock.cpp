// TheRock's Python tables: `skip_tests` for PyTorch and JAX, and the two lists of test_hiptests.py.
#include <fmt/core.h>

#include "registry/python/expression.hpp"
#include "skiplists/import/draft.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

using python::Field;
using python::Kind;
using python::Node;

class TheRockReader {
 public:
  TheRockReader(const ForeignFile& file, Draft& draft) : file_(file), draft_(draft), module_(file.text) {}

  void read() {
    if (const auto& error = module_.error()) throw InputError(file_.at(error->line), error->message);
    const Node keywords = python::module_constant(module_.root(), "skip_tests");
    const Node by_family = python::module_constant(module_.root(), "TEST_TO_IGNORE");
    const Node generic = python::module_constant(module_.root(), "GENERIC_TEST_TO_IGNORE");
    if (!keywords && !by_family && !generic)
      throw InputError(file_.at(0), "it assigns neither skip_tests nor TEST_TO_IGNORE");
    note_later_changes();
    read_keyword_table(keywords);
    for (const auto& [family, systems] : pairs_of(by_family)) {
      for (const auto& [system, names] : pairs_of(systems)) {
        for (const auto& [name, reason] : items_of(names)) {
          if (text_of(system) != "linux") {
            draft_.lose(at(name), kOtherSystemLoss);
          } else if (const auto arch = draft_.arch(text_of(family), at(name))) {
            draft_.add({draft_.regex(text_of(name), at(name)), {*arch}, reason});
          }
        }
      }
    }
    for (const auto& [name, reason] : items_of(generic))
      draft_.add({draft_.regex(text_of(name), at(name)), draft_.default_archs(), reason});
  }

 private:
  Location at(Node node) const { return file_.at(node.line()); }

  void note_later_changes() {
    for (const Node statement : module_.root().subtree()) {
      if (!statement.is(Kind::ExpressionStatement) ||
          statement.child(Kind::Assignment).child(Field::Left).is(Kind::Identifier))
        continue;
      const std::string_view name = statement.text().substr(0, statement.text().find_first_of("[. "));
      if (name == "skip_tests" || name == "TEST_TO_IGNORE" || name == "GENERIC_TEST_TO_IGNORE")
        draft_.lose(at(statement), "code changes the list here; the rules hold only what is written out");
    }
  }

  std::string text_of(Node node) const {
    if (auto text = python::string_value(node)) return *text;
    throw InputError(at(node), fmt::format("expected a plain string, not `{}`", python::one_line(node)));
  }

  std::vector<std::pair<Node, Node>> pairs_of(Node dictionary) const {
    if (dictionary && !dictionary.is(Kind::Dictionary))
      throw InputError(at(dictionary), "expected a dictionary that is written out");
    std::vector<std::pair<Node, Node>> pairs;
    for (const Node pair : dictionary.children()) {
      if (!pair.is(Kind::Pair)) throw InputError(at(pair), "expected `key: value`");
      pairs.emplace_back(pair.child(Field::Key), pair.child(Field::Value));
    }
    return pairs;
  }

  /// Each item with its reason: the comment at it, or above the run of items that it is in.
  std::vector<std::pair<Node, std::string>> items_of(Node list) const {
    const bool is_empty_dictionary = list.is(Kind::Dictionary) && !list.child_at(0);
    if (list && !python::is_sequence(list) && !is_empty_dictionary)
      throw InputError(at(list), "expected a list or set that is written out");
    std::vector<std::pair<Node, std::string>> items;
    std::string shared = file_.comment_above(list.line());
    int previous_line = list.line();
    for (const Node item : list.children()) {
      if (item.line() > previous_line + 1) shared = file_.comment_above(item.line());
      const std::string own = module_.comment_for(item.line());
      items.emplace_back(item, own.empty() ? shared : own);
      previous_line = item.last_line();
    }
    return items;
  }

  /// A key applies where it is part of "common", of the GPU family or of the system's name.
  std::vector<std::string> archs_of_key(const std::string& key, const Location& where) {
    if (contains("common", key) || contains("linux", key)) return draft_.default_archs();
    if (contains("windows", key) || contains(key, "windows")) {
      draft_.lose(where, kOtherSystemLoss);
      return {};
    }
    const auto arch = draft_.arch(key, where);
    return arch ? std::vector{*arch} : std::vector<std::string>();
  }

  void read_keyword_table(Node table) {
    for (const auto& [key, groups] : pairs_of(table)) {
      for (const auto& [group, entries] : pairs_of(groups)) {
        for (const auto& [entry, reason] : items_of(entries)) {
          DraftRule rule{{}, archs_of_key(text_of(key), at(entry)), reason};
          if (rule.archs.empty()) continue;
          read_keyword_entry(entry, rule);
          draft_.add(std::move(rule));
        }
      }
    }
    if (table.child_at(0))
      draft_.lose(at(table),
                  "pytest's -k ignores letter case and also reads marks; these rules match ids as written");
  }

  void read_keyword_entry(Node entry, DraftRule& rule) {
    if (!entry.is(Kind::Dictionary)) return add_keywords(entry, rule.tests.globs);
    for (const auto& [key, value] : pairs_of(entry)) {
      if (text_of(key) == "deny") {
        add_keywords(value, rule.tests.globs);
      } else if (text_of(key) == "unless") {
        for (const auto& [word, reason] : items_of(value)) add_keywords(word, rule.exceptions);
      } else {
        draft_.lose(at(key), fmt::format("the key '{}' is not carried over", text_of(key)));
      }
    }
  }

  /// A word of -k matches any part of an id, the file's name included. `(a and b)` needs both.
  void add_keywords(Node node, std::vector<std::string>& globs) {
    const std::string written = text_of(node);
    std::string_view expression = trim(written);
    if (expression.starts_with('(') && expression.ends_with(')'))
      expression = trim(expression.substr(1, expression.size() - 2));
    const std::vector<std::string_view> words = split(expression, ' ');
    const std::string start = draft_.options().program.empty() || draft_.options().program == "*"
                                  ? ""
                                  : draft_.options().program + "::";
    if (words.size() == 1 && !expression.empty()) {
      globs.push_back(fmt::format("{}*{}*", start, expression));
    } else if (words.size() == 3 && words[1] == "and" && written.starts_with('(')) {
      globs.push_back(fmt::format("{}*{}*{}*", start, words[0], words[2]));
      globs.push_back(fmt::format("{}*{}*{}*", start, words[2], words[0]));
    } else {
      draft_.lose(at(node), fmt::format("left out: the -k expression '{}' has no glob", written));
    }
  }

  const ForeignFile& file_;
  Draft& draft_;
  python::Module module_;
};

}  // namespace

void read_therock(const ForeignFile& file, Draft& draft) { TheRockReader(file, draft).read(); }

}  // namespace wavecheck
