#include "device/compiler/compiler.hpp"

#include <fmt/format.h>

#include "device/code_object/kernel_symbols.hpp"
#include "device/compiler/compilation.hpp"
#include "device/compiler/host_code.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

/// The file that the compiler blames for a mistake in a kernel's name.
constexpr std::string_view kKernelNameLabel = "kernel name";

bool needs_instantiating(std::string_view name) { return name.find_first_of("<(") != std::string_view::npos; }
std::string address_variable(std::size_t index) { return fmt::format("wavecheck_kernel_{}", index); }

/// Taking a kernel's address instantiates it, and the relocation then tells us its symbol.
std::string translation_unit(const CompileRequest& request, const fs::path& source, const Arch& arch) {
  std::string text;
  if (arch.vendor == Vendor::Amd) {
    // nvcc includes its runtime header unasked, and CUDA sources rely on that.
    text += source.extension() == ".hip" ? "#include <hip/hip_runtime.h>\n" : "#include <cuda_runtime.h>\n";
  }
  if (request.warps_of_32) text += "#include <wavecheck/warps_of_32.h>\n";
  if (request.omit_host_code) {
    // Kernels often get these through the headers that are left out.
    for (const char* header :
         {"cuda_bf16.h", "cuda_fp16.h", "cfloat", "cmath", "cstdint", "limits", "type_traits"})
      text += fmt::format("#include <{}>\n", header);
    text += fmt::format("#line 1 {:?}\n{}\n", source.string(),
                        without_host_code(read_text(source), request.omitted_includes));
  } else {
    text += fmt::format("#include \"{}\"\n", source.string());
  }
  for (std::size_t i = 0; i < request.kernels.size(); ++i) {
    if (!needs_instantiating(request.kernels[i])) continue;
    text += fmt::format(
        "extern \"C\" {{ __device__ __attribute__((used)) void* {} = (void*)(\n#line 1 \"{}\"\n{}); }}\n",
        address_variable(i), kKernelNameLabel, request.kernels[i]);
  }
  return text;
}

CompiledCode compile_source(const CompileRequest& request, const Arch& arch) {
  const fs::path source = fs::absolute(request.source);
  std::error_code error;
  if (!fs::is_regular_file(source, error)) throw InputError({request.source}, "there is no such source file");
  Compilation compilation{find_toolchain(arch.vendor),
                          &arch,
                          request.flags,
                          request.directory.empty() ? source.parent_path() : fs::absolute(request.directory),
                          source,
                          translation_unit(request, source, arch)};
  // Its text is then part of our own file, so the headers beside it need pointing out.
  if (request.omit_host_code)
    compilation.flags.insert(compilation.flags.begin(), "-I" + source.parent_path().string());
  try {
    return run_compilation(std::move(compilation));
  } catch (const CompileError& failure) {
    if (failure.first_file().ends_with(kKernelNameLabel))
      throw InputError(fmt::format("the source has no such kernel:\n{}", failure.what()));
    throw;
  }
}

std::string symbol_of(const CompiledCode& code, const std::string& name, std::size_t index) {
  if (needs_instantiating(name)) {
    std::string symbol = kernel_in_variable(bytes_of(code.bytes), address_variable(index));
    if (symbol.empty()) throw InputError(fmt::format("'{}' is not a __global__ function", name));
    return symbol;
  }
  try {
    return find_kernel_symbol(kernel_symbols(bytes_of(code.bytes)), name);
  } catch (const InputError& error) {
    if (!error.cause().starts_with("there is no") || contains(error.cause(), "did you mean")) throw;
    throw InputError(
        fmt::format("{} (a template needs its namespaces and arguments, as in \"ns::{}<float, 4>\")",
                    error.cause(), name));
  }
}

}  // namespace

CompiledCode compile_kernels(const CompileRequest& request, const Arch& arch) {
  CompiledCode code = compile_source(request, arch);
  for (std::size_t i = 0; i < request.kernels.size(); ++i)
    code.symbols.push_back(symbol_of(code, request.kernels[i], i));
  return code;
}

std::string compile_to_debug_ir(const CompileRequest& request, const Arch& arch) {
  CompileRequest described = request;
  described.flags.insert(described.flags.end(), {"-S", "-emit-llvm", "-g", "-fstandalone-debug", "-O1"});
  return compile_source(described, arch).bytes;
}

}  // namespace wavecheck
