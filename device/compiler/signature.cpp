#include "device/compiler/signature.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "support/error.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

/// A line such as `!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)`, after the `=`.
struct DebugNode {
  std::string_view text;

  /// Without quotes; empty if there is no such field.
  std::string_view operator[](std::string_view key) const {
    const std::size_t at =
        std::min(text.find(fmt::format("({}: ", key)), text.find(fmt::format(", {}: ", key)));
    if (at == std::string_view::npos) return {};
    const std::string_view rest = text.substr(text.find(": ", at) + 2);
    return rest.starts_with('"') ? rest.substr(1, rest.find('"', 1) - 1)
                                 : rest.substr(0, rest.find_first_of(",)"));
  }
  std::uint64_t bytes(std::string_view key) const { return parse_integer((*this)[key]).value_or(0) / 8; }
  bool is(std::string_view tag) const { return (*this)["tag"] == fmt::format("DW_TAG_{}", tag); }
};

/// The dtype of a number, or of one of the structs that stand for a small float; else empty.
std::string dtype_of(const DebugNode& type) {
  const std::string_view name = type["name"];
  if (name == "__half" || name == "_Float16") return "f16";
  if (name == "__hip_bfloat16" || name == "hip_bfloat16" || name == "__bf16") return "bf16";
  if (name.starts_with("Fp8") || name.starts_with("__hip_fp8")) {
    return contains(to_lower(name), "e5m2") ? "e5m2" : "e4m3fn";
  }
  const std::string_view encoding = type["encoding"];
  const std::uint64_t bits = type.bytes("size") * 8;
  if (encoding.empty() || bits > 64) return "";
  if (encoding == "DW_ATE_boolean") return "bool";
  return fmt::format("{}{}",
                     encoding == "DW_ATE_float"              ? 'f'
                     : encoding.starts_with("DW_ATE_signed") ? 'i'
                                                             : 'u',
                     bits);
}

class DebugInfo {
 public:
  explicit DebugInfo(const std::vector<std::string_view>& lines) {
    for (const std::string_view line : lines) {
      const std::size_t equals = line.find(" = ");
      if (line.starts_with('!') && equals != std::string_view::npos)
        nodes_[line.substr(0, equals)] = {line.substr(equals + 3)};
    }
  }

  std::vector<KernelParameter> parameters(std::string_view function) const {
    std::map<std::int64_t, KernelParameter> numbered;
    for (const auto& [id, variable] : nodes_) {
      if (!variable.text.starts_with("!DILocalVariable") || variable["scope"] != function) continue;
      const auto number = parse_integer(variable["arg"]);
      if (!number) continue;
      const DebugNode type = underlying(variable["type"]);
      KernelParameter& parameter =
          numbered[*number] = {!type.is("pointer_type") && dtype_of(type).empty(), type.bytes("size")};
      flatten(type, variable["name"].empty() ? fmt::format("arg{}", *number) : std::string(variable["name"]),
              0, parameter.fields);
    }
    std::vector<KernelParameter> all;
    all.reserve(numbered.size());
    for (auto& [number, parameter] : numbered) all.push_back(std::move(parameter));
    return all;
  }

 private:
  /// Counts a step into a type, so that one which contains itself or a vast array ends the walk.
  int deeper(int depth) const {
    if (depth > 100 || ++steps_ > 200'000)
      throw InputError("a kernel's parameters are too deeply nested or too many");
    return depth + 1;
  }

  DebugNode node(std::string_view id) const {
    const auto found = nodes_.find(id);
    return found == nodes_.end() ? DebugNode{} : found->second;
  }

  /// Looks through typedefs, qualifiers and enums.
  DebugNode underlying(std::string_view id, bool* is_const = nullptr, int depth = 0) const {
    const DebugNode type = node(id);
    if (type.is("const_type") && is_const != nullptr) *is_const = true;
    for (const std::string_view tag :
         {"typedef", "const_type", "volatile_type", "restrict_type", "enumeration_type"}) {
      if (type.is(tag)) return underlying(type["baseType"], is_const, deeper(depth));
    }
    return type;
  }

  std::vector<DebugNode> members(const DebugNode& type) const {
    std::vector<DebugNode> found;
    for (const std::string_view item : split(node(type["elements"]).text, '!')) {
      const DebugNode member = node(fmt::format("!{}", item.substr(0, item.find_first_of(",}"))));
      if ((member.is("member") || member.is("inheritance")) && !contains(member.text, "DIFlagStaticMember"))
        found.push_back(member);
    }
    return found;
  }

  /// The first number in the type, so that a float4 counts as f32.
  std::string element_dtype(const DebugNode& type, int depth = 0) const {
    if (std::string dtype = dtype_of(type); !dtype.empty()) return dtype;
    if (type.is("array_type")) return element_dtype(underlying(type["baseType"]), deeper(depth));
    const std::vector<DebugNode> inner = members(type);
    return inner.empty() ? "u8" : element_dtype(underlying(inner.front()["baseType"]), deeper(depth));
  }

  void flatten(const DebugNode& type, const std::string& name, std::uint64_t offset,
               std::vector<SignatureField>& fields, int depth = 0) const {
    const std::uint64_t size = type.bytes("size");
    if (type.is("pointer_type") || !dtype_of(type).empty()) {
      SignatureField field{name, dtype_of(type), type.is("pointer_type"), false, offset, size};
      if (field.pointer) field.dtype = element_dtype(underlying(type["baseType"], &field.read_only));
      // Members of a union overlap, as do bit fields; the first stands for all.
      if (fields.empty() || fields.back().offset + fields.back().size <= offset)
        fields.push_back(std::move(field));
    } else if (type.is("array_type")) {
      const DebugNode element = underlying(type["baseType"]);
      const std::uint64_t step = std::max<std::uint64_t>(element.bytes("size"), 1);
      for (std::uint64_t i = 0; i < size / step; ++i)
        flatten(element, fmt::format("{}.{}", name, i), offset + i * step, fields, deeper(depth));
    } else {
      for (const DebugNode& member : members(type)) {
        flatten(underlying(member["baseType"]),
                member["name"].empty() ? name : fmt::format("{}.{}", name, member["name"]),
                offset + member.bytes("offset"), fields, deeper(depth));
      }
    }
  }

  std::map<std::string_view, DebugNode> nodes_;
  mutable int steps_ = 0;
};

}  // namespace

std::vector<KernelSignature> read_signatures(std::string_view ir) {
  const std::vector<std::string_view> lines = split_lines(ir);
  const DebugInfo debug(lines);
  std::vector<KernelSignature> kernels;
  for (const std::string_view line : lines) {
    if (!line.starts_with("define ") || !contains(line, " amdgpu_kernel ") || !contains(line, "!dbg "))
      continue;
    const std::string_view name = line.substr(line.find('@') + 1);
    const std::string_view function = line.substr(line.rfind("!dbg ") + 5);
    kernels.push_back({std::string(name.substr(0, name.find('('))),
                       debug.parameters(function.substr(0, function.find(' ')))});
  }
  return kernels;
}

}  // namespace wavecheck
