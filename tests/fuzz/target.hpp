// What the fuzzer and the replaying test share.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace wavecheck::fuzz {

/// Takes any bytes through one parser and the code that uses what it read. It may throw InputError or
/// CannotJudge; anything else is a finding. It writes only to the scratch folder and starts no program.
struct Reader {
  std::string name;
  std::function<void(const std::string& bytes)> read;
  std::vector<std::string> seed_files = {};  // globs in the checkout, beside tests/fuzz/inputs/NAME/*
  std::function<std::vector<std::string>()> make_seeds = {};
};

/// Readers that are fuzzed together. An input is a reader's name, a line end, and its bytes.
struct Target {
  std::string name;
  std::vector<std::string> sources;  // globs of the code whose string literals are the dictionary
  std::vector<Reader> readers;
};

const std::vector<Target>& all_targets();

Target tensors_target();
Target loader_target();
Target instructions_target();
Target yaml_target();
Target results_target();
Target logs_target();
Target source_target();
Target imports_target();

struct Seed {
  std::string origin;
  std::string bytes;
};

std::vector<Seed> seeds_of(const Reader& reader);

/// False if the reader refused the bytes in one of the two allowed ways.
bool accepts(const Reader& reader, const std::string& bytes);

fs::path checkout();
const fs::path& scratch_folder();
/// Gives the file's full path.
fs::path scratch_file(const fs::path& name, std::string_view bytes);

/// Makes a broken promise a finding.
void require(bool holds, const char* promise);

}  // namespace wavecheck::fuzz
