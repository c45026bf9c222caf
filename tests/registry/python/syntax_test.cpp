#include "registry/python/syntax.hpp"

#include "registry/python/expression.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::python {
namespace {

using test::repeated;

using namespace std::string_literals;

std::string verdict_on(const std::string& source) {
  const Module module(source);
  return module.error() ? std::to_string(module.error()->line) + ": " + module.error()->message : "valid";
}

TEST(PythonSyntax, AcceptsWhatPythonAccepts) {
  for (const std::string source :
       {"", "# only a comment", "x = 1; y = 2\n", "if x: pass\nelse: pass\n",
        "\xef\xbb\xbfimport os\r\nif x:\r\n\tpass\r\n", "import os\rimport sys\r",
        "def f(a, b=1, /, *c, d, e=2, **g): return 00\n", "f(a=1, *b, **c)\n",
        "def f():\n    return (a +\n  b)  # dedented inside brackets\n", "print(f'{x!r:>{width}}')\n",
        "match x:\n    case [1, *rest] if rest:\n        pass\n",
        "def f():\n    # a comment\n  # another\n    pass\n", "s = 'na\xc3\xafve'\n",
        "\x0c"
        "def f[T](x: T): ...\n"}) {
    EXPECT_EQ(verdict_on(source), "valid") << source;
  }
}

TEST(PythonSyntax, RefusesWhatPythonRefuses) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"x = 1\ny = = 2\n", "2: invalid syntax"},
      {"x = 1\nf(a,\ny = 2\n", "2: '(' is never closed"},
      {"x = 1]\n", "1: unmatched ']'"},
      {"\nx = 'abc\n", "2: unterminated string"},
      {"x = 1\n  y = 2\n", "2: unexpected indent"},
      {"def f():\nx = 1\n", "1: expected an indented block"},
      {"if x:\n\ta = 1\n        b = 2\n", "3: the indentation matches no outer level"},
      {"print 'x'\n", "1: this is a Python 2 statement: it needs parentheses"},
      {"mode = 0755\n", "1: this is a Python 2 number"},
      {"f(a=1, 2)\n", "1: a positional argument follows a keyword argument"},
      {"def f(a=1, b): pass\n", "1: a parameter without a default follows one with a default"},
      {"if x:\n    return\n", "2: 'return' outside a function"},
      {"for x in y:\n    def f():\n        break\n", "3: 'break' or 'continue' outside a loop"},
      {"x = 1\n# caf\xe9\n", "2: byte 0xe9 is not valid utf-8"},
      {"# coding: klingon\n", "1: the declared encoding 'klingon' is unknown"},
      {"\xff\xfex\0"s, "1: the file is UTF-16, which Python cannot read"},
      {"x = 1\n\0"s, "2: the source holds a null byte"}};
  for (const auto& [source, verdict] : cases) EXPECT_EQ(verdict_on(source), verdict) << source;
}

TEST(PythonSyntax, ExtremeNestingIsAnErrorAndNoCrash) {
  std::string indented;
  for (int depth = 0; depth < 110; ++depth) indented += std::string(depth, ' ') + "if x:\n";
  for (const std::string& source :
       {"x = " + repeated("(", 20000) + "1" + repeated(")", 20000),
        "x = " + repeated("[", 201) + repeated("]", 201), "x = 1" + repeated(" + 1", 20000),
        "x = " + repeated("not ", 20000) + "y", indented + std::string(110, ' ') + "pass\n"}) {
    EXPECT_THAT(verdict_on(source), test::HasSubstr("nested too deeply")) << source.substr(0, 20);
  }
  EXPECT_EQ(verdict_on("x = " + repeated("[", 200) + repeated("]", 200)), "valid");
}

TEST(PythonSyntax, ConvertsADeclaredEncoding) {
  const Module module("#!/usr/bin/env python\n# -*- coding: Latin-1 -*-\nname = 'caf\xe9'\n");
  EXPECT_EQ(string_value(module_constant(module.root(), "name")), "caf\xc3\xa9");
  EXPECT_EQ(module.foreign_encoding(), "latin1");
}

TEST(PythonSyntax, ReadsLiterals) {
  const Module module(R"(
joined = ("a\n" r'\n' """\x41\u00e9\101""")
formatted = f"{x}"
numbers = [1_000, 0x10, 0o17, 0b11, 1.5e3, .5]
negative = -5
)");
  const auto constant = [&](std::string_view name) { return module_constant(module.root(), name); };
  EXPECT_EQ(string_value(constant("joined")),
            "a\n\\nA\xc3\xa9"
            "A");
  EXPECT_EQ(string_value(constant("formatted")), std::nullopt);
  EXPECT_EQ(string_wording(constant("formatted")), "{x}");
  EXPECT_EQ(number_value(constant("negative")), std::nullopt);
  std::vector<double> numbers;
  for (const Node item : constant("numbers").children()) numbers.push_back(number_value(item).value_or(-1));
  EXPECT_THAT(numbers, ::testing::ElementsAre(1000, 16, 15, 3, 1500, 0.5));
}

TEST(PythonSyntax, FindsTheCommentThatExplainsALine) {
  const Module module("a = 1  # about a\n# first\n# second\nb = 2\nc = 3\n");
  EXPECT_EQ(module.comment_for(1), "about a");
  EXPECT_EQ(module.comment_for(4), "first second");
  EXPECT_EQ(module.comment_for(5), "");
}

}  // namespace
}  // namespace wavecheck::python
