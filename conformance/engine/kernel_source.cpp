#include "conformance/engine/kernel_source.hpp"

#include "conformance/engine/project_root.hpp"
#include "device/compiler/compiler.hpp"

namespace wavecheck::engine {
namespace {

std::vector<const KernelSource*>& defined_sources() {
  static std::vector<const KernelSource*> sources;
  return sources;
}

std::size_t next_serial() {
  static std::size_t made = 0;
  return made++;
}

}  // namespace

KernelSource::KernelSource(std::string name, std::vector<std::string> flags, std::source_location where)
    : name_(std::move(name)),
      flags_(std::move(flags)),
      defined_in_(where.file_name()),
      serial_(next_serial()) {
  defined_sources().push_back(this);
}

KernelSource::~KernelSource() { std::erase(defined_sources(), this); }

const std::vector<const KernelSource*>& KernelSource::all() { return defined_sources(); }

fs::path KernelSource::path() const {
  return locate_source(project_root(), defined_in_).parent_path() / name_;
}

std::span<const std::byte> KernelSource::code(const Arch& arch) const {
  if (!code_.contains(&arch)) {
    CompileRequest request{.source = project_root() / path(), .flags = flags_, .directory = project_root()};
    request.flags.push_back("-I" + project_root().string());
    std::string bytes = compile_kernels(request, arch).bytes;
    code_[&arch] = std::move(bytes);
  }
  return bytes_of(code_.at(&arch));
}

}  // namespace wavecheck::engine
