#include "conformance/launch/launch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace wavecheck {
namespace {

std::string read_name(const YamlNode& node) {
  std::string name(trim(node.text()));
  if (name.empty()) node.fail("expected a name, but it is empty");
  return name;
}

fs::path read_path(const YamlNode& node, const Launch& launch) {
  return launch.file.parent_path() / read_name(node);
}

Dim3 read_dim3(const YamlNode& node) {
  const auto items = node.one_or_many();
  if (items.empty() || items.size() > 3) node.fail("expected one to three sizes, such as [256] or [16, 16]");
  const auto size = [&](std::size_t axis) {
    return static_cast<std::uint32_t>(axis < items.size() ? items[axis].integer(1, UINT32_MAX) : 1);
  };
  return {size(0), size(1), size(2)};
}

void apply_code_keys(const YamlNode& node, Launch& launch) {
  if (const auto kernel = node.find("kernel")) {
    launch.kernel = read_name(*kernel);
    launch.kernel_location = kernel->location();
  }
  const auto source = node.find("source");
  const auto code = node.find("code");
  const auto failure = node.find("compile_error");
  if (source && code) code->fail("give either a source or a code object, not both");
  if (source || code || failure) {
    launch.source = source ? read_path(*source, launch) : "";
    launch.code = code ? read_path(*code, launch) : "";
    launch.compile_error = failure ? read_name(*failure) : "";
  }
}

void apply_flag_keys(const YamlNode& node, Launch& launch) {
  const auto add = [&](std::string_view key, const std::string& prefix) {
    const auto list = node.find(key);
    if (!list) return;
    for (const YamlNode& item : list->one_or_many()) launch.flags.push_back(prefix + read_name(item));
  };
  add("include", "-I");
  if (const auto defines = node.find("defines"); defines && defines->is_map()) {
    for (const auto& [name, value] : defines->entries()) {
      launch.flags.push_back("-D" + read_name(name) + (value.is_null() ? "" : "=" + value.text()));
    }
  } else {
    add("defines", "-D");
  }
  add("flags", "");
  if (const auto omit = node.find("omit_host_code")) launch.omit_host_code = omit->boolean();
  if (const auto headers = node.find("omit_includes")) {
    if (!launch.omit_host_code) headers->fail("omit_includes needs `omit_host_code: true`");
    launch.omitted_includes = headers->texts();
  }
}

void apply_dispatch_keys(const YamlNode& node, Launch& launch) {
  if (const auto grid = node.find("grid")) launch.grid = read_dim3(*grid);
  if (const auto block = node.find("block")) launch.block = read_dim3(*block);
  if (const auto bytes = node.find("shared_bytes")) launch.shared_bytes = bytes->integer(0, INT32_MAX);
  if (const auto arguments = node.find("args")) {
    if (arguments->items().size() > 4096) arguments->fail("a launch has at most 4096 arguments");
    launch.arguments.clear();
    for (const YamlNode& item : arguments->items()) launch.arguments.push_back(read_argument(item));
    launch.arguments_location = arguments->location();
  }
}

void apply_tensor_keys(const YamlNode& node, Launch& launch) {
  if (const auto inputs = node.find("inputs")) launch.inputs = read_path(*inputs, launch);
  if (const auto reference = node.find("reference")) launch.reference = read_path(*reference, launch);
  if (const auto tensors = node.find("tensors")) {
    for (const auto& [name, entry] : tensors->entries()) {
      launch.declared[read_name(name)] = read_tensor_declaration(read_name(name), entry);
    }
    std::size_t bytes = 0;
    for (const auto& [name, tensor] : launch.declared) bytes += tensor_bytes(tensor.dtype, tensor.shape);
    if (bytes > std::size_t{64} << 30) tensors->fail("the declared tensors have more than 64 GiB in all");
  }
  if (const auto compare = node.find("compare")) {
    if (compare->is_scalar()) compare->fail("name each output, as in `compare: {out: default}`");
    for (const auto& [name, tolerance] : compare->entries()) {
      launch.outputs[read_name(name)] = {read_tolerance(tolerance), name.location()};
    }
  }
  if (const auto warnings = node.find("warnings")) {
    for (const YamlNode& item : warnings->one_or_many()) {
      launch.warnings.push_back({"launch-warning", Severity::Warning, item.text(), item.location()});
    }
  }
}

/// Takes the keys of the file's top level, or of one of its targets.
void apply_launch_keys(const YamlNode& node, Launch& launch) {
  node.allow_keys({"version",       "targets", "kernel",    "source",       "code",
                   "compile_error", "flags",   "include",   "defines",      "omit_host_code",
                   "omit_includes", "grid",    "block",     "shared_bytes", "args",
                   "tensors",       "inputs",  "reference", "compare",      "warnings"});
  apply_code_keys(node, launch);
  apply_flag_keys(node, launch);
  apply_dispatch_keys(node, launch);
  apply_tensor_keys(node, launch);
}

/// The first of the keys that only a compiler reads.
std::optional<YamlNode> find_compiler_key(const YamlNode& node) {
  for (const std::string_view key : {"defines", "flags", "include"}) {
    if (auto value = node.find(key)) return value;
  }
  return std::nullopt;
}

constexpr const char* kIdleCompilerKeys =
    "`defines`, `flags` and `include` cannot change a prebuilt `code` object";

void refuse_compiler_keys_without_source(const YamlNode& root) {
  std::vector<YamlNode> nodes{root};
  if (const auto targets = root.find("targets")) {
    for (const auto& [selector, target] : targets->entries()) nodes.push_back(target);
  }
  if (std::ranges::any_of(nodes, [](const YamlNode& node) { return node.find("source").has_value(); }))
    return;
  for (const YamlNode& node : nodes) {
    if (const auto key = find_compiler_key(node))
      key->fail(fmt::format("{}, and no target has a `source`", kIdleCompilerKeys));
  }
}

void apply_targets(const YamlNode& targets, Launch& launch) {
  std::multimap<ArchScope, YamlNode> selected;
  for (const auto& [selector, target] : targets.entries()) {
    const ArchSelection selection = select_archs(selector.text(), selector.location());
    for (const std::string_view key : {"version", "targets"}) {
      if (const auto misplaced = target.find(key))
        misplaced->fail(fmt::format("'{}' belongs at the top level", key));
    }
    Launch unused = launch;  // so that a mistake shows on every arch
    apply_launch_keys(target, unused);
    if (std::ranges::count(selection.archs, launch.arch) > 0) selected.emplace(selection.scope, target);
  }
  for (const auto& [scope, target] : selected) apply_launch_keys(target, launch);
  for (const auto& [scope, target] : selected) {
    if (const auto key = find_compiler_key(target); key && target.find("code") && launch.source.empty())
      launch.warnings.push_back({"launch-warning", Severity::Warning, kIdleCompilerKeys, key->location()});
  }
}

void require_complete(const Launch& launch, const YamlNode& root) {
  const auto require = [&](bool present, std::string_view key) {
    if (!present) root.fail(fmt::format("the key '{}' is missing", key));
  };
  require(!launch.kernel.empty(), "kernel");
  require(!launch.reference.empty(), "reference");
  if (!launch.source.empty() || !launch.code.empty()) {
    require(launch.grid.has_value(), "grid");
    require(launch.block.has_value(), "block");
  } else if (launch.compile_error.empty() && !root.find("targets")) {
    root.fail("the launch needs a 'source' to compile, or a 'code' object");
  }
  if (launch.outputs.empty())
    root.fail("the launch compares nothing; name its outputs, as in `compare: {out: default}`");
}

}  // namespace

Launch read_launch(const fs::path& path, const Arch& arch) {
  std::error_code ignored;
  Launch launch{.file = fs::is_directory(path, ignored) ? path / "launch.yaml" : path, .arch = &arch};
  const YamlNode root = YamlNode::load(launch.file);
  launch.arguments_location = root.location();
  if (!root.is_map()) root.fail("this is not a launch file; `check --init` writes one for a kernel's source");
  root.require_version(1);
  apply_launch_keys(root, launch);
  if (const auto targets = root.find("targets")) apply_targets(*targets, launch);
  require_complete(launch, root);
  refuse_compiler_keys_without_source(root);
  return launch;
}

}  // namespace wavecheck
