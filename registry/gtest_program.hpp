// GoogleTest's command line, as far as discovery and execution share it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "registry/manifest.hpp"
#include "support/process.hpp"

namespace wavecheck {

/// The entry's variables, less the inherited ones with which GoogleTest would drop, repeat or hide cases.
EnvironmentChanges gtest_environment(const Entry& entry);

/// Without colour codes, and without spaces or a CR at the end of a line, as a terminal or a wrapper may add.
std::string plain_console_text(std::string_view text);

struct GtestListing {
  std::vector<std::string> names;  // in full
  std::string orphan;              // the first case whose suite other output has hidden
};

/// Reads what --gtest_list_tests printed, which may hold other output too.
GtestListing parse_gtest_listing(std::string_view listing);

/// The full case names in what --gtest_list_tests wrote for --gtest_output=json. None if it is damaged.
std::vector<std::string> parse_gtest_json_listing(std::string_view json);

/// Asks the program. One that fails to list, has no case or garbles its listing is an InputError.
std::vector<std::string> list_gtest_cases(const fs::path& root, const std::string& program,
                                          const Entry& entry);

bool is_disabled_gtest_case(std::string_view name);

}  // namespace wavecheck
