#include "conformance/launch/draft.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "conformance/tensor/dtype.hpp"
#include "device/code_object/code_object.hpp"
#include "device/code_object/kernel_symbols.hpp"
#include "device/compiler/compiler.hpp"
#include "device/compiler/signature.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace wavecheck {
namespace {

constexpr int kDraftElements = 256;

/// Templates leave no trace in the compiler's output until they are instantiated, so the text is searched.
std::vector<std::string> kernels_written_in(const fs::path& source) {
  static const RE2 declaration(
      R"(__global__\s+(?:(?:static|inline|void|__launch_bounds__\s*\([^{;]*?\))\s+)+(\w+)\s*\()");
  const std::string text = read_text(source);
  re2::StringPiece rest(text);
  std::vector<std::string> names;
  for (std::string name; RE2::FindAndConsume(&rest, declaration, &name);) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

/// "scale<float, 4>" for `template <typename T, int N> __global__ void scale(`.
std::string example_instance(const fs::path& source, const std::string& kernel) {
  const RE2 head(R"(template\s*<([^<>]*)>[^;{}<]*?__global__[^;{}]*?\b)" + kernel + R"(\s*\()");
  static const RE2 type(R"(\b(typename|class)\b)");
  std::string parameters = "typename";
  RE2::PartialMatch(read_text(source), head, &parameters);
  std::vector<std::string> arguments;
  for (const std::string_view parameter : split(parameters, ',')) {
    if (contains(parameter, "=")) break;
    arguments.emplace_back(RE2::PartialMatch(std::string(parameter), type) ? "float"
                           : contains(parameter, "bool ")                  ? "true"
                                                                           : "4");
  }
  return fmt::format("{}<{}>", kernel, join(arguments, ", "));
}

KernelSignature chosen_signature(const DraftRequest& request, bool omit_host_code, const Arch& arch) {
  CompileRequest compile{request.source,          {}, request.flags, fs::current_path(), omit_host_code,
                         request.omitted_includes};
  if (!request.kernel.empty()) compile.kernels = {request.kernel};
  const std::vector<KernelSignature> kernels = read_signatures(compile_to_debug_ir(compile, arch));
  if (!request.kernel.empty()) {
    const auto found =
        std::ranges::find(kernels, compile_kernels(compile, arch).symbols.front(), &KernelSignature::symbol);
    if (found != kernels.end()) return *found;
  } else if (kernels.size() == 1) {
    return kernels.front();
  }
  std::vector<std::string> names(kernels.size());
  std::ranges::transform(kernels, names.begin(), kernel_name_of, &KernelSignature::symbol);
  if (!names.empty())
    throw InputError({request.source}, "choose a kernel with --kernel: " + join(names, ", "));
  names = kernels_written_in(request.source);
  if (names.empty()) throw InputError({request.source}, "the file defines no kernel");
  throw InputError({request.source},
                   fmt::format("the file has only templates ({}); name one with its "
                               "namespaces and arguments, as in --kernel '{}'",
                               join(names, ", "), example_instance(request.source, names.front())));
}

/// The launch file takes include folders relative to itself.
std::vector<std::string> rebased_flags(std::vector<std::string> flags, const fs::path& directory) {
  for (std::string& flag : flags) {
    if (flag.starts_with("-I") && flag.size() > 2 && flag[2] != '/')
      flag = "-I" + fs::proximate(flag.substr(2), directory).string();
  }
  return flags;
}

std::string list_line(std::string_view key, std::vector<std::string> items) {
  std::ranges::transform(items, items.begin(), yaml_scalar);
  return items.empty() ? "" : fmt::format("{}: [{}]\n", key, join(items, ", "));
}

class LaunchDraft {
 public:
  explicit LaunchDraft(const KernelSignature& signature) {
    for (const KernelParameter& parameter : signature.parameters) {
      for (const SignatureField& field : parameter.fields) {
        any_read_only_ |= field.read_only;
        integers_ += is_count(field) ? 1 : 0;
      }
    }
    for (const KernelParameter& parameter : signature.parameters) {
      if (parameter.is_struct) {
        add_struct(parameter);
      } else {
        add_field(parameter.fields.front(), "  ");
      }
    }
  }

  std::string text() const {
    return fmt::format("args:\n{}tensors:\n{}reference: cuda.safetensors\ncompare:\n{}", arguments_, tensors_,
                       outputs_);
  }

 private:
  static bool is_count(const SignatureField& field) {
    return !field.pointer && field.size >= 4 && !is_float(require_dtype(field.dtype));
  }

  void add_struct(const KernelParameter& parameter) {
    arguments_ += "  - struct:\n";
    std::uint64_t end = 0;
    std::uint64_t alignment = 1;
    // Only padding that C would not add by itself is spelled out.
    const auto pad = [&](std::uint64_t offset, std::uint64_t to) {
      for (; (end + to - 1) / to * to < offset; ++end) arguments_ += "      - {u8: 0}  # padding\n";
    };
    for (const SignatureField& field : parameter.fields) {
      pad(field.offset, field.size);
      add_field(field, "      ");
      end = field.offset + field.size;
      alignment = std::max(alignment, field.size);
    }
    pad(parameter.size, alignment);
  }

  void add_field(const SignatureField& field, std::string_view indent) {
    if (!field.pointer) {
      const int value = is_count(field) && integers_ == 1 ? kDraftElements : 1;
      arguments_ += fmt::format("{}- {{{}: {}}}  # {}\n", indent, field.dtype, value, field.name);
      return;
    }
    const std::string name = yaml_scalar(field.name);
    const bool floating = is_float(require_dtype(field.dtype));
    // An author who uses const nowhere leaves open which tensors are read, so all of them get contents.
    const bool filled = field.read_only || (!any_read_only_ && !contains(to_lower(field.name), "out"));
    arguments_ += fmt::format("{}- {{tensor: {}}}\n", indent, name);
    tensors_ += fmt::format("  {}: {{dtype: {}, shape: [{}]{}}}\n", name, field.dtype, kDraftElements,
                            !filled    ? ""
                            : floating ? ", fill: normal"
                                       : ", fill: {uniform: [0, 100]}");
    if (!field.read_only) outputs_ += fmt::format("  {}: {}\n", name, floating ? "default" : "exact");
  }

  bool any_read_only_ = false;
  int integers_ = 0;
  std::string arguments_;
  std::string tensors_;
  std::string outputs_;
};

/// Metadata has only sizes, and which arguments are pointers.
KernelSignature signature_from(const KernelMetadata& kernel) {
  KernelSignature signature{kernel.symbol};
  for (const KernelArgument& argument : kernel.arguments) {
    if (argument.hidden()) continue;
    const bool pointer = argument.kind == "global_buffer";
    const std::string name =
        argument.name.empty() ? fmt::format("arg{}", signature.parameters.size() + 1) : argument.name;
    const std::string dtype = pointer ? "f32" : fmt::format("i{}", argument.size * 8);
    KernelParameter& parameter =
        signature.parameters.emplace_back(KernelParameter{find_dtype(dtype) == nullptr, argument.size});
    if (!parameter.is_struct) parameter.fields.push_back({name, dtype, pointer, false, 0, argument.size});
  }
  return signature;
}

std::string draft_for_code_object(const DraftRequest& request, const Arch& arch, const std::string& path) {
  try {
    const CodeObject code(bytes_of(read_file(request.source)), arch);
    const std::vector<std::string> symbols = kernel_symbols(code.elf());
    if (request.kernel.empty() && symbols.size() != 1)
      throw InputError("choose a kernel with --kernel: " + join(symbols, ", "));
    const KernelMetadata& kernel =
        code.kernel(request.kernel.empty() ? symbols.front() : find_kernel_symbol(symbols, request.kernel));
    return fmt::format(
        "# A code object tells only each argument's size. The types, shapes and values are guesses: set "
        "them.\n"
        "version: 1\nkernel: {}\ntargets:\n  {}: {{code: {}}}\ngrid: [1]\nblock: [{}]\nshared_bytes: 0\n{}",
        yaml_scalar(kernel.symbol), arch.name, path, std::min<int>(kernel.max_block_size, kDraftElements),
        LaunchDraft(signature_from(kernel)).text());
  } catch (const InputError& error) {
    throw InputError({request.source}, error.cause());
  }
}

}  // namespace

std::string draft_launch(const DraftRequest& request, const Arch& arch) {
  const fs::path directory = fs::absolute(request.launch_file).parent_path();
  const std::string path = yaml_scalar(fs::proximate(request.source, directory).string());
  if (read_file(request.source).find('\0') != std::string::npos)
    return draft_for_code_object(request, arch, path);
  bool omit_host_code = !request.omitted_includes.empty();
  KernelSignature signature;
  try {
    signature = chosen_signature(request, omit_host_code, arch);
  } catch (const CompileError& error) {
    if (omit_host_code || !error.lacks_framework()) throw;
    omit_host_code = true;
    signature = chosen_signature(request, omit_host_code, arch);
  }
  std::string text = fmt::format(
      "# The types come from the kernel's signature. The sizes, shapes and values are guesses: set "
      "them.\nversion: 1\nsource: {}\nkernel: {}\n",
      path, yaml_scalar(request.kernel.empty() ? kernel_name_of(signature.symbol) : request.kernel));
  text += list_line("flags", rebased_flags(request.flags, directory));
  if (omit_host_code) text += "omit_host_code: true\n" + list_line("omit_includes", request.omitted_includes);
  return text + fmt::format("grid: [1]\nblock: [{}]\nshared_bytes: 0\n", kDraftElements) +
         LaunchDraft(signature).text();
}

}  // namespace wavecheck
