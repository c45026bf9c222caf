#include "support/cache_file.hpp"

#include "support/digest.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

namespace wavecheck {
namespace {

std::string cache_seal(std::string_view version, std::string_view contents) {
  return Digest().add(version).add(contents).hex();
}

}  // namespace

fs::path project_cache_file(std::string_view topic, const fs::path& root) {
  return cache_directory() / topic / Digest().add(fs::weakly_canonical(root).string()).hex();
}

std::string read_cache_file(const fs::path& path, std::string_view version) {
  try {
    const MappedFile file(path);
    const std::size_t seal_size = cache_seal("", "").size();
    if (file.text().size() < seal_size) return {};
    const std::string_view contents = file.text().substr(seal_size);
    return std::string(file.text().starts_with(cache_seal(version, contents)) ? contents : "");
  } catch (const InputError&) {
    return {};
  }
}

void write_cache_file(const fs::path& path, std::string_view version, std::string_view contents) {
  try {
    AtomicFile file(path);
    file.write(cache_seal(version, contents));
    file.write(contents);
    file.commit();
  } catch (const std::runtime_error& error) {
    log_debug(std::string("not cached: ") + error.what());
  }
}

}  // namespace wavecheck
