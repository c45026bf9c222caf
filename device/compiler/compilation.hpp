#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "device/compiler/compiler.hpp"
#include "device/compiler/toolchain.hpp"

namespace wavecheck {

/// Stands for the folders of our own files, in the compiler's messages and in line tables.
inline constexpr std::string_view kOwnFolderLabel = "<wavecheck>";

/// One translation unit for one compiler. Paths are absolute.
struct Compilation {
  Toolchain toolchain;
  const Arch* arch;
  std::vector<std::string> flags;
  fs::path directory;  // where the compiler runs
  fs::path source;     // the user's file
  std::string unit;    // our text around it; for AMD it starts by including HIP's runtime header
};

/// The compiler's output, from the cache if it is there. The symbols are left empty.
CompiledCode run_compilation(Compilation job);

}  // namespace wavecheck
