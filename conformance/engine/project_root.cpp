#include "conformance/engine/project_root.hpp"

#include "registry/manifest.hpp"
#include "support/environment.hpp"

namespace wavecheck::engine {
namespace {

fs::path find_project_root() {
  if (const auto chosen = environment_variable("WAVECHECK_ROOT")) return fs::absolute(*chosen);
  for (const fs::path& start : {program_path().parent_path(), fs::current_path()}) {
    for (fs::path folder = start; folder.has_relative_path(); folder = folder.parent_path()) {
      if (fs::exists(folder / kManifestName)) return folder;
    }
  }
  return fs::current_path();
}

}  // namespace

const fs::path& project_root() {
  static const fs::path root = find_project_root();
  return root;
}

fs::path locate_source(const fs::path& root, const fs::path& compiled_as) {
  const fs::path parts = compiled_as.lexically_normal().relative_path();
  for (auto first = parts.begin(); first != parts.end(); ++first) {
    if (*first == "..") continue;
    fs::path tail;
    for (auto part = first; part != parts.end(); ++part) tail /= *part;
    std::error_code ignored;
    if (fs::exists(root / tail, ignored)) return tail;
  }
  throw InputError({compiled_as}, "this file is not below " + root.string() +
                                      "; set WAVECHECK_ROOT to the project's folder");
}

}  // namespace wavecheck::engine
