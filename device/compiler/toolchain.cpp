#include "device/compiler/toolchain.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/digest.hpp"
#include "support/environment.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

using Words = std::vector<std::string>;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::optional<fs::path> first_there(const std::vector<fs::path>& candidates) {
  const auto found = std::ranges::find_if(candidates, is_there);
  return found == candidates.end() ? std::nullopt : std::optional(fs::absolute(*found));
}

std::optional<fs::path> program_named_by(const char* variable) {
  const std::string name = environment_variable(variable).value_or("");
  if (name.empty()) return std::nullopt;
  const auto program = contains(name, "/") ? first_there({name}) : find_program(name);
  if (!program)
    throw CannotJudge(fmt::format("no compiler: {} is '{}', which does not exist", variable, name));
  return program;
}

std::optional<fs::path> find_system_clang() {
  // gfx950 came with clang 20 and gfx942 with 17; an older one says itself what it lacks.
  for (int version = 30; version >= 17; --version) {
    if (auto found = find_program(fmt::format("clang++-{}", version))) return found;
  }
  return find_program("clang++");
}

Toolchain find_amd_toolchain() {
  const auto chosen = program_named_by("WAVECHECK_HIP_COMPILER");
  const fs::path rocm =
      fs::absolute(environment_variable("ROCM_PATH").value_or("/opt/rocm") + "/.").lexically_normal();
  const auto rocm_clang = first_there({rocm / "llvm/bin/clang++", rocm / "lib/llvm/bin/clang++"});
  if (rocm_clang && is_there(rocm / "include/hip/hip_runtime.h")) {
    return {Toolchain::Kind::Rocm, chosen.value_or(*rocm_clang), rocm};
  }
  const auto clang = chosen ? chosen : find_system_clang();
  const auto bitcode =
      first_there({"/usr/lib/x86_64-linux-gnu/amdgcn/bitcode", "/usr/lib/aarch64-linux-gnu/amdgcn/bitcode",
                   "/usr/lib64/amdgcn/bitcode", "/usr/lib/amdgcn/bitcode"});
  Words missing;
  if (!clang) missing.emplace_back("clang-22 lld-22");
  if (!is_there("/usr/include/hip/hip_runtime.h")) missing.emplace_back("libamdhip64-dev");
  if (!bitcode) missing.emplace_back("rocm-device-libs");
  if (!missing.empty()) {
    throw CannotJudge(
        "no compiler for AMD GPUs: install ROCm (and set ROCM_PATH unless it is /opt/rocm), or on Debian "
        "run: apt-get install " +
        join(missing, " "));
  }
  return {Toolchain::Kind::SystemClang, *clang, "/usr", *bitcode};
}

Toolchain find_nvidia_toolchain() {
  std::vector<fs::path> candidates;
  if (const auto chosen = program_named_by("WAVECHECK_NVCC")) candidates.push_back(*chosen);
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto home = environment_variable(variable)) candidates.push_back(fs::path(*home) / "bin/nvcc");
  }
  if (const auto found = find_program("nvcc")) candidates.push_back(*found);
  candidates.emplace_back("/usr/local/cuda/bin/nvcc");
  if (const auto nvcc = first_there(candidates)) return {Toolchain::Kind::Nvcc, *nvcc};
  throw CannotJudge(
      "no compiler for NVIDIA GPUs: install the CUDA toolkit, and put nvcc on PATH or set CUDA_HOME");
}

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

/// The driver refuses device libraries that predate the arch, so they are linked by hand. They only ask which
/// generation they run on, and the nearest older one gives the same answers.
Words device_library_flags(const fs::path& folder, const Arch& arch, const Words& user) {
  // The libraries read the launch's sizes from where the code object version puts them.
  const bool version_4 = std::ranges::count(user, "-mcode-object-version=4") > 0;
  std::string isa = "oclc_isa_version_" + std::string(arch.name.substr(3));
  if (!is_there(folder / (isa + ".bc")))
    isa = arch.wave_size == 64 ? "oclc_isa_version_940" : "oclc_isa_version_1030";
  Words flags = {"-nogpulib", "-mcode-object-version=5"};
  for (const std::string& name :
       Words{"hip", "ocml", "ockl", "oclc_daz_opt_off", "oclc_unsafe_math_off", "oclc_finite_only_off",
             "oclc_correctly_rounded_sqrt_on",
             arch.wave_size == 64 ? "oclc_wavefrontsize64_on" : "oclc_wavefrontsize64_off", isa,
             version_4 ? "oclc_abi_version_400" : "oclc_abi_version_500"}) {
    const fs::path library = folder / (name + ".bc");
    if (is_there(library)) append(flags, {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", library});
  }
  return flags;
}

Words clang_flags(const Toolchain& toolchain, const Arch& arch, const fs::path& headers, const Words& user) {
  Words flags = {"-x",
                 "hip",
                 fmt::format("--offload-arch={}", arch.name),
                 "--cuda-device-only",
                 "--no-gpu-bundle-output",
                 "--rocm-path=" + toolchain.root.string(),
                 "-std=c++20",
                 "-O3",
                 "-gline-tables-only",
                 "-fno-color-diagnostics",
                 fmt::format("-DWAVECHECK_WAVE_SIZE={}", arch.wave_size),
                 "-isystem",
                 headers / "amd",
                 "-isystem",
                 headers / "cuda_on_amd",
                 "-isystem",
                 headers};
  // Left to itself, clang would find a distribution's HIP in /usr/include before ROCm's.
  append(flags, toolchain.kind == Toolchain::Kind::Rocm
                    ? Words{"-isystem", toolchain.root / "include"}
                    : device_library_flags(toolchain.bitcode, arch, user));
  return flags;
}

Words nvcc_flags(const Arch& arch, const fs::path& headers, const Words& user) {
  const auto given = [&](const Words& prefixes) {
    return std::ranges::any_of(user, [&](const std::string& flag) {
      return std::ranges::any_of(prefixes,
                                 [&](const std::string& prefix) { return flag.starts_with(prefix); });
    });
  };
  Words flags = {"-x", "cu", "-cubin", "--expt-relaxed-constexpr", "-isystem", headers / "nvidia"};
  // nvcc warns about an option that is given twice. Every sm_90 card has the sm_90a instructions.
  if (!given({"-arch", "--gpu-architecture", "-gencode", "--generate-code"})) {
    flags.push_back(fmt::format("-arch={}{}", arch.name, arch.name == "sm_90" ? "a" : ""));
  }
  if (!given({"-std", "--std"})) flags.emplace_back("-std=c++20");
  return flags;
}

/// The flag as this vendor's compiler takes it; empty if it needs none.
std::string translate_flag(const std::string& flag, Vendor vendor) {
  struct Spelling {
    std::string_view clang;
    std::string_view nvcc;
  };
  static constexpr Spelling kSpellings[] = {
      {"-ffp-contract=off", "--fmad=false"},
      {"-ffp-contract=off", "-fmad=false"},
      {"-ffp-contract=fast", "--fmad=true"},
      {"-ffast-math", "--use_fast_math"},
      {"-ffast-math", "-use_fast_math"},
      {"-fgpu-flush-denormals-to-zero", "--ftz=true"},
      {"", "--expt-relaxed-constexpr"},
      {"", "--expt-extended-lambda"},
      {"", "--extended-lambda"},
      {"", "-lineinfo"},
  };
  for (const Spelling& spelling : kSpellings) {
    if (vendor == Vendor::Amd && flag == spelling.nvcc) return std::string(spelling.clang);
    if (vendor == Vendor::Nvidia && !flag.empty() && flag == spelling.clang)
      return std::string(spelling.nvcc);
  }
  return flag;
}

}  // namespace

Toolchain find_toolchain(Vendor vendor) {
  return vendor == Vendor::Amd ? find_amd_toolchain() : find_nvidia_toolchain();
}

std::vector<std::string> compile_command(const Toolchain& toolchain, const Arch& arch,
                                         const fs::path& headers, const std::vector<std::string>& flags) {
  Words command = {toolchain.compiler};
  append(command, toolchain.kind == Toolchain::Kind::Nvcc ? nvcc_flags(arch, headers, flags)
                                                          : clang_flags(toolchain, arch, headers, flags));
  for (const std::string& flag : flags) {
    if (std::string spelled = translate_flag(flag, arch.vendor); !spelled.empty())
      command.push_back(std::move(spelled));
  }
  return command;
}

std::string fingerprint(const Toolchain& toolchain) {
  std::vector<fs::path> files = {toolchain.compiler};
  std::error_code ignored;
  const fs::path libraries =
      toolchain.kind == Toolchain::Kind::Rocm ? toolchain.root / "amdgcn/bitcode" : toolchain.bitcode;
  for (const fs::directory_entry& entry : fs::directory_iterator(libraries, ignored))
    files.push_back(entry.path());
  std::ranges::sort(files);
  Digest digest;
  for (const fs::path& file : files) {
    digest.add(fmt::format("{} {} {}", fs::canonical(file, ignored).string(), fs::file_size(file, ignored),
                           fs::last_write_time(file, ignored).time_since_epoch().count()));
  }
  return digest.hex();
}

}  // namespace wavecheck
