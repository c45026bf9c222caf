#pragma once

#include <map>
#include <source_location>
#include <string>
#include <vector>

#include "model/arch.hpp"
#include "support/files.hpp"

namespace wavecheck::engine {

/// A file of HIP kernels, compiled for an arch on first use and then cached on disk. Define it at namespace
/// scope, so that the build can compile it ahead. The project's root is on its include path.
class KernelSource {
 public:
  /// `name` is relative to the C++ file that says this.
  explicit KernelSource(std::string name, std::vector<std::string> flags = {},
                        std::source_location where = std::source_location::current());
  KernelSource(const KernelSource&) = delete;
  KernelSource& operator=(const KernelSource&) = delete;
  ~KernelSource();

  /// Relative to the project's root.
  fs::path path() const;
  /// The code object or cubin. Throws as compile_kernels does.
  std::span<const std::byte> code(const Arch& arch) const;

  /// Unlike its address, this is never that of an earlier source.
  std::size_t serial() const { return serial_; }

  /// Every one in this program.
  static const std::vector<const KernelSource*>& all();

 private:
  std::string name_;
  std::vector<std::string> flags_;
  fs::path defined_in_;
  std::size_t serial_;
  mutable std::map<const Arch*, std::string> code_;
};

}  // namespace wavecheck::engine
