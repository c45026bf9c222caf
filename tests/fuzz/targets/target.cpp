#include "tests/fuzz/target.hpp"

#include <stdexcept>

#include "support/error.hpp"

namespace wavecheck::fuzz {

const std::vector<Target>& all_targets() {
  static const std::vector<Target> targets = {tensors_target(), loader_target(),  instructions_target(),
                                              yaml_target(),    results_target(), logs_target(),
                                              source_target(),  imports_target()};
  return targets;
}

std::vector<Seed> seeds_of(const Reader& reader) {
  std::vector<Seed> seeds;
  const auto add_files = [&](const std::string& glob) {
    const std::vector<fs::path> files = expand_glob(checkout(), glob);
    for (const fs::path& file : files) seeds.push_back({file, read_file(checkout() / file)});
    return !files.empty();
  };
  for (const std::string& glob : reader.seed_files) {
    if (!add_files(glob)) throw std::logic_error("no seed matches " + glob);
  }
  add_files("tests/fuzz/inputs/" + reader.name + "/*");
  if (reader.make_seeds) {
    for (std::string& bytes : reader.make_seeds())
      seeds.push_back({"seed " + std::to_string(seeds.size()), std::move(bytes)});
  }
  return seeds;
}

bool accepts(const Reader& reader, const std::string& bytes) {
  try {
    reader.read(bytes);
  } catch (const InputError&) {
    return false;
  } catch (const CannotJudge&) {
    return false;
  }
  return true;
}

fs::path checkout() { return WAVECHECK_SOURCE_DIR; }

const fs::path& scratch_folder() {
  static const TempDir folder;
  return folder.path();
}

fs::path scratch_file(const fs::path& name, std::string_view bytes) {
  write_file(scratch_folder() / name, bytes);
  return scratch_folder() / name;
}

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("not true: ") + promise);
}

}  // namespace wavecheck::fuzz
