// The syntax tree of a Python file. tree-sitter parses; the result is copied into one flat
// pre-order array without punctuation or redundant parentheses, so walking it is cheap.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wavecheck::python {

/// The grammar's node types that anything here tells apart; the rest are `Other`.
enum class Kind : std::uint8_t {
  None,  // the kind of an absent node
  Other,
  Module,
  Block,
  // Statements and their clauses.
  ImportStatement,
  ImportFrom,
  ExpressionStatement,
  AssertStatement,
  ReturnStatement,
  RaiseStatement,
  ContinueStatement,
  BreakStatement,
  Python2Statement,
  IfStatement,
  ElifClause,
  ElseClause,
  ForStatement,
  WhileStatement,
  TryStatement,
  ExceptClause,
  FinallyClause,
  WithStatement,
  WithClause,
  MatchStatement,
  CaseClause,
  Function,
  ClassDefinition,
  Decorated,
  Decorator,
  Parameters,
  DefaultParameter,
  TypedParameter,
  AliasedImport,
  WildcardImport,
  Assignment,
  AugmentedAssignment,
  // Expressions.
  Identifier,
  Attribute,
  Subscript,
  Call,
  Arguments,
  KeywordArgument,
  ListSplat,
  DictionarySplat,
  NotOperator,
  BooleanOperator,
  Comparison,
  BinaryOperator,
  UnaryOperator,
  OperatorToken,
  Conditional,
  Lambda,
  Comprehension,
  NamedExpression,
  AsPattern,
  // Literals.
  String,
  ConcatenatedString,
  Integer,
  Floating,
  TrueLiteral,
  FalseLiteral,
  NoneLiteral,
  Ellipsis,
  List,
  Tuple,
  Set,
  Dictionary,
  Pair,
};

/// The role of a node in its parent, named as in the grammar.
enum class Field : std::uint8_t {
  None,
  Alias,
  Alternative,
  Argument,
  Arguments,
  Attribute,
  Body,
  Condition,
  Consequence,
  Definition,
  Function,
  Key,
  Left,
  ModuleName,
  Name,
  Object,
  Operation,
  Parameters,
  Right,
  Subscript,
  Superclasses,
  Value,
};

struct NodeRecord {
  Kind kind = Kind::Other;
  Field field = Field::None;
  std::uint32_t begin = 0;  // Byte offsets into the source.
  std::uint32_t end = 0;
  std::uint32_t parent = 0;
  std::uint32_t after = 0;  // The index that follows the last descendant.
};

class Module;
class NodeRange;

/// A view of one node, valid while its Module lives. A default Node is absent: it is false, has
/// no text and no children, so lookups can be chained without checks.
class Node {
 public:
  Node() = default;
  Node(const Module* module, std::uint32_t index) : module_(module), index_(index) {}

  explicit operator bool() const { return module_ != nullptr; }
  bool operator==(const Node&) const = default;

  Kind kind() const { return record().kind; }
  bool is(Kind wanted) const { return kind() == wanted; }
  Field field() const { return record().field; }
  /// The node's position in pre-order; its descendants follow it, up to end_index().
  std::uint32_t index() const { return index_; }
  std::uint32_t end_index() const { return record().after; }
  std::string_view text() const;
  int line() const;  // From 1.
  int last_line() const;
  /// What precedes the node on its first line.
  std::string_view margin() const;

  Node parent() const;
  /// The nearest ancestor of that kind.
  Node enclosing(Kind wanted) const;
  Node child(Field wanted) const;
  Node child(Kind wanted) const;
  Node child_at(int position) const;
  NodeRange children() const;
  /// This node and everything beneath it, in source order.
  NodeRange subtree() const;

 private:
  friend class NodeRange;
  const NodeRecord& record() const;

  const Module* module_ = nullptr;
  std::uint32_t index_ = 0;
};

class NodeRange {
 public:
  class Iterator {
   public:
    using difference_type = std::ptrdiff_t;
    using value_type = Node;

    Iterator() = default;
    Iterator(Node node, bool descends) : node_(node), descends_(descends) {}
    Node operator*() const { return node_; }
    Iterator& operator++() {
      node_.index_ = descends_ ? node_.index_ + 1 : node_.record().after;
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator&) const = default;

   private:
    Node node_;
    bool descends_ = false;
  };

  NodeRange() = default;
  NodeRange(Node first, Node last, bool descends) : begin_(first, descends), end_(last, descends) {}
  Iterator begin() const { return begin_; }
  Iterator end() const { return end_; }

 private:
  Iterator begin_;
  Iterator end_;
};

struct Comment {
  int line = 0;
  std::string_view text;  // Without the `#` and surrounding spaces.
  bool alone = false;     // No code precedes it on its line.
};

/// Why Python would refuse the file.
struct SyntaxError {
  int line = 1;
  std::string message;
};

/// A parsed file. Any bytes are accepted; if error() is set, the tree is empty. The depth of a
/// tree is bounded, so it may be walked recursively.
class Module {
 public:
  explicit Module(std::string bytes);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() = default;

  Node root() const { return nodes_.empty() ? Node() : Node(this, 0); }
  const std::optional<SyntaxError>& error() const { return error_; }
  const std::vector<Comment>& comments() const { return comments_; }
  /// The declared encoding, if the text had to be converted from it to UTF-8.
  const std::string& foreign_encoding() const { return foreign_encoding_; }

  /// The comment at the end of `line`, else the comment lines directly above it, joined.
  std::string comment_for(int line) const;

 private:
  friend class Node;
  void parse();
  int line_of(std::uint32_t offset) const;
  std::string_view margin_of(std::uint32_t offset) const;

  std::string source_;
  std::vector<std::uint32_t> line_starts_;
  std::vector<NodeRecord> nodes_;
  std::vector<Comment> comments_;
  std::optional<SyntaxError> error_;
  std::string foreign_encoding_;
};

inline const NodeRecord& Node::record() const {
  static constexpr NodeRecord kAbsent{.kind = Kind::None};
  return module_ != nullptr ? module_->nodes_[index_] : kAbsent;
}

}  // namespace wavecheck::python
