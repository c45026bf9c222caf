// Other tools' skip lists, and the short texts of flags and keys: globs, versions, dates, numbers.
#include <re2/re2.h>

#include <pugixml.hpp>

#include "conformance/recipe/recipe.hpp"
#include "model/tolerance.hpp"
#include "registry/partition_index.hpp"
#include "registry/project/project.hpp"
#include "registry/select.hpp"
#include "skiplists/import/import.hpp"
#include "skiplists/policy/date.hpp"
#include "skiplists/policy/rocm_version.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"
#include "tests/fuzz/target.hpp"

namespace wavecheck::fuzz {
namespace {

void fuzz_foreign_list(const std::string& bytes) {
  // A list may include others, which must not lead out of the scratch folder.
  const std::string text = replace_all(decode_text(bytes), "\r", "\n");
  for (const std::string_view line : split_lines(text)) {
    if (trim(line).ends_with(".txt") && contains(line, "/")) return;
  }
  const ImportOptions options{.program = bytes.size() % 3 == 0 ? "bin/p*" : "*"};
  try {
    import_list(scratch_file(bytes.size() % 2 == 0 ? "lists/gfx942-skips.txt" : "lists/flakes.txt", bytes),
                options);
  } catch (const InputError& error) {
    if (error.location().file != "the imported skiplist") throw;
    throw std::logic_error(std::string("the result does not load: ") + error.what());
  }
}

/// A pattern, and on the next line a text.
void fuzz_glob(const std::string& bytes) {
  const std::string pattern = bytes.substr(0, std::min<std::size_t>(bytes.find('\n'), 200));
  const std::string text = bytes.substr(std::min(pattern.size() + 1, bytes.size()), 200);
  RE2::Options options(RE2::Latin1);
  options.set_dot_nl(true);
  std::string regex;
  for (const char c : pattern) regex += c == '*' ? ".*" : c == '?' ? "." : RE2::QuoteMeta({&c, 1});
  require(glob_matches(pattern, text) == RE2::FullMatch(text, RE2(regex, options)), "a glob is as its regex");
  lint::entry_path_includes(pattern, text);
  IdFilter filter;
  filter.add(pattern);
  filter.matches(text);
  filter.reaches_into(text);
}

void fuzz_value(const std::string& bytes) {
  if (const auto date = Date::parse(bytes)) require(to_string(*date) == trim(bytes), "a date prints as read");
  if (const auto number = parse_integer(bytes))
    require(parse_integer(std::to_string(*number)) == number, "an integer prints as read");
  const std::function<void()> parsers[] = {
      [&] {
        const RocmRange range(bytes, {});
        require(range.covers(range), "a range covers itself");
        range.overlaps(RocmRange(">=6.4, <7.2", {}));
      },
      [&] {
        const Tolerance tolerance = parse_tolerance(bytes, "flag");
        require(parse_tolerance(to_string(tolerance), "flag") == tolerance, "a tolerance prints as read");
      },
      [&] {
        const PartitionIndex partition = resolve_partition(bytes, [](const char*) { return std::nullopt; });
        require(partition.index >= 0 && partition.index < partition.count, "the partition exists");
      },
      [&] { select_archs(bytes); },
      [&] {
        std::vector<recipe::Flag> flags;
        recipe::append_flags(flags, bytes, {});
        recipe::append_patterns(flags, bytes, {});
      },
      [&] { recipe::parse_figure(bytes, {}); }};
  for (const auto& parse : parsers) accepts({"", [&](const std::string&) { parse(); }}, bytes);
}

void fuzz_escapes(const std::string& bytes) {
  const std::string text = printable(bytes);
  require(printable(text) == text, "printable text stays as it is");
  require(shorten(text, 20).size() <= 20, "shortened text is short");
  const std::string xml = "<a b=\"" + escape_xml_attribute(bytes) + "\">" + escape_xml(bytes) + "</a>";
  pugi::xml_document document;
  require(document.load_string(xml.c_str()) && !document.child("a").find_child([](pugi::xml_node node) {
    return node.type() == pugi::node_element;
  }),
          "text stays text in XML");
  for (const auto escape : {escape_markdown, markdown_code, markdown_cell_code, escape_workflow_message,
                            escape_workflow_property})
    require(!contains(escape(bytes), "\n"), "one line stays one line");
  require(!contains(escape_terminal(bytes), "##["), "text is no workflow command");
  markdown_block(bytes);
  shell_quote(bytes);
  const Reader reads_back{"", [&](const std::string& yaml) {
                            require(YamlNode::parse(yaml, "text").required("key").text() == text,
                                    "YAML reads back");
                          }};
  require(accepts(reads_back, "key: " + yaml_scalar(text) + "\n"), "a scalar is YAML");
}

std::vector<std::string> value_seeds() {
  return {"2026-02-28",
          "-0x7f",
          ">=6.4, <7.2",
          "!=7.1.*",
          "{rtol: 1e-3, atol: 0.5}",
          "{ulp: 2}",
          "1/4",
          "auto/3",
          "gfx94*",
          "AMD Instinct MI300X",
          "A=1 serve --tp=8 --name 'a b'",
          "1,716.42e-1"};
}

}  // namespace

Target imports_target() {
  return {"imports",
          {"skiplists/import/*.cpp", "support/escape.cpp"},
          {{"foreign-list", fuzz_foreign_list},
           {"glob", fuzz_glob, {}, [] { return std::vector<std::string>{"a/**/b?*::c*\na/x/b1.py::case"}; }},
           {"value", fuzz_value, {}, value_seeds},
           {"escapes", fuzz_escapes, {"tests/triage/corpus/012.log"}}}};
}

}  // namespace wavecheck::fuzz
