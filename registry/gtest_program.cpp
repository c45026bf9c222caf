#include "registry/gtest_program.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/bounded_text.hpp"
#include "support/escape.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr double kListingSeconds = 300;

constexpr const char* kGtestVariables[] = {
    "GTEST_ALSO_RUN_DISABLED_TESTS",
    "GTEST_BREAK_ON_FAILURE",
    "GTEST_BRIEF",
    "GTEST_COLOR",
    "GTEST_FAIL_FAST",
    "GTEST_FILTER",
    "GTEST_FLAGFILE",
    "GTEST_LIST_TESTS",
    "GTEST_OUTPUT",
    "GTEST_PRINT_TIME",
    "GTEST_REPEAT",
    "GTEST_SHARD_INDEX",
    "GTEST_SHARD_STATUS_FILE",
    "GTEST_SHUFFLE",
    "GTEST_THROW_ON_FAILURE",
    "GTEST_TOTAL_SHARDS",
    "TESTBRIDGE_TEST_ONLY",
    "TESTBRIDGE_TEST_RUNNER_FAIL_FAST",
    "TEST_PREMATURE_EXIT_FILE",
    "XML_OUTPUT_FILE",
};

/// A type's name in a suite's may hold spaces, but only after a slash or an angle bracket; a sentence does
/// not.
bool is_gtest_suite_line(std::string_view line) {
  return line.size() > 1 && line.ends_with('.') && line.find(' ') >= line.find_first_of("/<");
}

/// GoogleTest's JSON garbles all other characters.
bool is_ascii_name(const std::string& name) {
  return std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; });
}

}  // namespace

EnvironmentChanges gtest_environment(const Entry& entry) {
  EnvironmentChanges changes;
  for (const char* name : kGtestVariables) changes[name] = std::nullopt;
  for (const auto& [name, value] : entry.environment) changes[name] = value;
  return changes;
}

std::string plain_console_text(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  const auto trim_line = [&] { plain.erase(plain.find_last_not_of(" \t\r") + 1); };
  while (!text.empty()) {
    const std::size_t stop = std::min(text.find('\n'), text.size());
    std::string_view line = text.substr(0, stop);
    for (std::size_t at = line.find('\x1B'); at != std::string_view::npos; at = line.find('\x1B')) {
      plain += line.substr(0, at);
      line.remove_prefix(at + std::max<std::size_t>(terminal_escape_size(line.substr(at)), 1));
    }
    plain += line;
    trim_line();
    plain += text.substr(stop, 1);
    text.remove_prefix(std::min(stop + 1, text.size()));
  }
  return plain;
}

GtestListing parse_gtest_listing(std::string_view listing) {
  if (listing.starts_with("\xEF\xBB\xBF")) listing.remove_prefix(3);
  const std::string plain = plain_console_text(listing);
  GtestListing found;
  std::string suite;
  bool awaits_first_case = false;
  for (std::string_view line : split_lines(plain)) {
    line = line.substr(0, line.find("  # "));
    if (line.size() > 2 && line.starts_with("  ") && line[2] != ' ') {
      const std::string_view name = line.substr(2);
      if (!suite.empty()) found.names.push_back(suite + std::string(name));
      if (suite.empty() && found.orphan.empty() && !contains(name, " ")) found.orphan = name;
      awaits_first_case = false;
    } else if (!line.starts_with(' ') && is_gtest_suite_line(line)) {
      suite = line;
      awaits_first_case = true;
    } else if (!line.empty() && (!awaits_first_case || line.ends_with('.'))) {
      // The next suite's name may be somewhere in this line.
      suite.clear();
    }
  }
  return found;
}

std::vector<std::string> parse_gtest_json_listing(std::string_view json) {
  std::vector<std::string> names;
  try {
    const Json listing = parse_json(json, {});
    for (const Json& suite : listing.at("testsuites")) {
      const std::string prefix = suite.at("name").get<std::string>() + ".";
      for (const Json& test : suite.at("testsuite"))
        names.push_back(prefix + test.at("name").get<std::string>());
    }
  } catch (const std::exception&) {
    return {};
  }
  return names;
}

std::vector<std::string> list_gtest_cases(const fs::path& root, const std::string& program,
                                          const Entry& entry) {
  std::vector<std::string> command = {root / program};
  command.insert(command.end(), entry.arguments.begin(), entry.arguments.end());
  const TempDir folder;
  const fs::path json_file = fs::absolute(folder.path()) / "listing.json";
  command.insert(command.end(), {"--gtest_list_tests", "--gtest_output=json:" + json_file.string()});
  ProcessResult listing;
  try {
    listing = run_process(
        command,
        {.directory = root, .environment = gtest_environment(entry), .timeout_seconds = kListingSeconds});
  } catch (const CannotJudge& error) {
    throw InputError(entry.location, error.what());
  }
  std::string fault = to_string(listing.end);
  if (listing.end.succeeded()) {
    GtestListing printed = parse_gtest_listing(listing.out);
    std::vector<std::string> written =
        fs::exists(json_file) ? parse_gtest_json_listing(read_file(json_file)) : std::vector<std::string>();
    // No other output can spoil the file, but a script that runs several programs leaves only the last one's.
    if (!written.empty() && written.size() >= printed.names.size() &&
        std::ranges::all_of(written, is_ascii_name))
      return written;
    if (!printed.names.empty() && printed.orphan.empty()) return std::move(printed.names);
    fault =
        printed.orphan.empty()
            ? "listed no case"
            : fmt::format("printed other text that hides the suite of '{}'; send that text to standard error",
                          escape_terminal(shorten(printed.orphan, 200)));
  }
  const std::string said = escape_terminal(head_and_tail(trim(listing.out + listing.err), 2000));
  throw InputError(entry.location, fmt::format("{} --gtest_list_tests {}{}{}", program, fault,
                                               said.empty() ? "" : ":\n", said));
}

bool is_disabled_gtest_case(std::string_view name) {
  return name.starts_with("DISABLED_") || contains(name, ".DISABLED_") || contains(name, "/DISABLED_");
}

}  // namespace wavecheck
