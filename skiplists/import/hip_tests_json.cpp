// The older hip-tests configuration: JSON with a "DisabledTests" list, which may go through the C
// preprocessor.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "registry/facts/likelihood.hpp"
#include "registry/python/syntax.hpp"
#include "skiplists/import/draft.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

using lint::ArchSet;

/// Follows the directives for all archs at once, where the original runs the preprocessor for each.
class ArchPreprocessor {
 public:
  ArchSet active() const { return open_.empty() ? lint::every_amd_arch() : open_.back().active; }
  bool is_balanced() const { return open_.empty(); }
  /// The archs that the innermost condition names and we do not know.
  std::vector<std::string> unknown_archs() const {
    return open_.empty() ? std::vector<std::string>() : open_.back().unknown_archs;
  }

  void follow(std::string_view line, const Location& where) {
    line = trim(line.substr(1, std::min(line.find("//"), line.find("/*")) - 1));
    const std::string_view directive = line.substr(0, line.find_first_of(" \t(!"));
    const std::string_view rest = trim(line.substr(directive.size()));
    if (directive == "define") {
      defined_[std::string(rest.substr(0, rest.find(' ')))] |= active();
      return;
    }
    if (directive.starts_with("if")) open_.push_back({active()});
    if (open_.empty() || (!directive.starts_with("if") && directive != "elif" && directive != "else" &&
                          directive != "endif")) {
      throw InputError(where, fmt::format("cannot follow #{} here", directive));
    }
    if (directive == "endif") return open_.pop_back();
    Section& section = open_.back();
    section.unknown_archs.clear();
    const ArchSet holds = directive == "else" ? lint::every_amd_arch() : evaluate(rest, where);
    section.active = section.untaken & (directive == "ifndef" ? ~holds : holds);
    section.untaken &= ~section.active;
  }

 private:
  struct Section {
    ArchSet untaken = 0;
    ArchSet active = 0;
    std::vector<std::string> unknown_archs;
  };

  /// With its operators spelled out, a condition is a Python expression.
  ArchSet evaluate(std::string_view condition, const Location& where) {
    std::string text(condition);
    for (const auto& [from, to] :
         {std::pair{"defined", " "}, {"||", " or "}, {"&&", " and "}, {"!", " not "}})
      text = replace_all(text, from, to);
    const python::Module parsed("(" + text + ")");
    return evaluate(parsed.root().child_at(0).child_at(0), where);
  }

  ArchSet evaluate(python::Node node, const Location& where) {
    using python::Field;
    using python::Kind;
    if (node.is(Kind::NotOperator))
      return lint::every_amd_arch() & ~evaluate(node.child(Field::Argument), where);
    if (node.is(Kind::Integer)) return node.text() == "0" ? 0 : lint::every_amd_arch();
    if (node.is(Kind::BooleanOperator)) {
      const ArchSet left = evaluate(node.child(Field::Left), where);
      const ArchSet right = evaluate(node.child(Field::Right), where);
      return node.child(Field::Operation).text() == "and" ? left & right : left | right;
    }
    if (!node.is(Kind::Identifier))
      throw InputError(where, "expected a condition of `defined NAME`, !, && and ||");
    const std::string name(node.text());
    if (!name.starts_with("gfx")) return defined_[name];
    if (const Arch* arch = find_arch(name)) return lint::to_arch_set({arch});
    open_.back().unknown_archs.push_back(name);
    return 0;
  }

  std::vector<Section> open_;
  std::map<std::string, ArchSet> defined_;
};

/// Comments are strings of the list like any other. A test's name starts with a word such as Unit_hipMalloc.
bool is_prose(std::string_view entry) {
  const std::string_view word = entry.substr(0, entry.find(' '));
  return entry.empty() || entry.starts_with('=') || entry.starts_with("NOTE") ||
         (word != entry && !contains(word, "_") && !entry.substr(word.size()).starts_with(" - "));
}

class DisabledTestsReader {
 public:
  DisabledTestsReader(const ForeignFile& file, Draft& draft) : file_(file), draft_(draft) {}

  void read() {
    if (contains(file_.name(), "windows") || contains(file_.name(), "wsl")) {
      draft_.lose(
          file_.at(0),
          "the list is for Windows or WSL, but rules have no operating system, so these apply on any");
    }
    for (int line = 1; line <= std::ssize(file_.lines); ++line) {
      const std::string_view text = trim(file_.lines[line - 1]);
      if (text.starts_with('#')) {
        preprocessor_.follow(text, file_.at(line));
        reason_.clear();
      } else {
        read_tokens(text, file_.at(line));
      }
    }
    const Location end = file_.at(static_cast<int>(file_.lines.size()));
    if (state_ == State::Before) throw InputError(file_.at(0), "it has no \"DisabledTests\" list");
    if (state_ == State::Inside) throw InputError(end, "the \"DisabledTests\" list does not end");
    if (!preprocessor_.is_balanced()) throw InputError(end, "an #if has no #endif");
  }

 private:
  enum class State { Before, Inside, After };

  void read_tokens(std::string_view line, const Location& where) {
    static const RE2 token(R"(("(?:[^"\\]|\\.)*"|\]|//.*|/\*.*?\*/))");
    re2::StringPiece rest(line.data(), line.size());
    for (std::string found; state_ != State::After && RE2::FindAndConsume(&rest, token, &found);) {
      if (state_ == State::Before) {
        if (found == "\"DisabledTests\"") state_ = State::Inside;
      } else if (found == "]") {
        state_ = State::After;
      } else if (found.starts_with('"')) {
        read_entry(parse_json(found, where).get<std::string>(), where);
      }
    }
  }

  void read_entry(const std::string& entry, const Location& where) {
    if (is_prose(entry)) {
      const std::size_t first = std::min(entry.find_first_not_of("= "), entry.size());
      const std::string prose = entry.substr(first, entry.find_last_not_of("= ") + 1 - first);
      reason_ = after_prose_ && !reason_.empty() ? reason_ + " " + prose : prose;
      after_prose_ = true;
      return;
    }
    after_prose_ = false;
    for (const std::string& arch : preprocessor_.unknown_archs()) draft_.lose_unknown_arch(where, arch);
    std::vector<std::string> archs;
    for (const Arch* arch : lint::archs_in(preprocessor_.active())) archs.emplace_back(arch->name);
    if (archs.empty()) return;
    if (preprocessor_.active() == lint::every_amd_arch())
      archs = draft_.default_archs(contains(file_.name(), "nvidia") ? "cuda" : "rocm");
    const std::string pattern = replace_all(entry, "*", ".*");
    draft_.add({draft_.regex(contains(entry, "|") ? "^(?:" + pattern + ")$" : "^" + pattern + "$", where),
                archs, reason_});
  }

  const ForeignFile& file_;
  Draft& draft_;
  ArchPreprocessor preprocessor_;
  State state_ = State::Before;
  std::string reason_;
  bool after_prose_ = false;
};

}  // namespace

void read_hip_tests_json(const ForeignFile& file, Draft& draft) { DisabledTestsReader(file, draft).read(); }

}  // namespace wavecheck
