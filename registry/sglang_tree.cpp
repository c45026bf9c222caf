#include "registry/sglang_tree.hpp"

#include "registry/python/expression.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr std::string_view kDiffusionTests = "python/sglang/multimodal_gen/test";

std::vector<std::string> string_items(python::Node sequence) {
  std::vector<std::string> items;
  for (const python::Node item : sequence.children()) {
    if (auto text = python::string_value(item)) items.push_back(*std::move(text));
  }
  return items;
}

/// "amd" for `HWBackend.AMD`, else empty.
std::string backend_of(python::Node node) {
  constexpr std::string_view kEnum = "HWBackend.";
  const std::string name = python::dotted_name(node);
  return name.starts_with(kEnum) ? to_lower(name.substr(kEnum.size())) : "";
}

/// The files in subfolders of unit/ that the diffusion runner adds on ROCm.
std::vector<std::string> nested_amd_unit_tests(const fs::path& root, const fs::path& unit,
                                               const CheckoutReader& read) {
  const fs::path cases = fs::path(kDiffusionTests) / "server/gpu_cases.py";
  const std::optional<std::string> source = read(cases);
  if (!source) return {};
  const python::Module module(*source);
  if (module.error()) throw InputError({root / cases, module.error()->line}, module.error()->message);
  std::vector<std::string> files;
  for (const std::string& name :
       string_items(python::module_constant(module.root(), "_AMD_READY_NESTED_UNIT_TESTS"))) {
    if (read(unit / name)) files.push_back(unit / name);
  }
  return files;
}

}  // namespace

const std::vector<std::string>& backend_names() {
  static const std::vector<std::string> names = {"amd", "cuda", "cpu", "npu", "xpu", "musa", "mlx"};
  return names;
}

bool is_sglang_checkout(const fs::path& root) {
  return fs::is_directory(root / kSglangRegistered) || fs::is_directory(root / kDiffusionTests / "unit");
}

std::vector<Entry> sglang_entries(const fs::path& root) {
  return sglang_entries(root, [&](const fs::path& path) {
    return fs::is_regular_file(root / path) ? std::optional(read_file(root / path)) : std::nullopt;
  });
}

std::vector<Entry> sglang_entries(const fs::path& root, const CheckoutReader& read) {
  std::vector<Entry> entries;
  if (fs::is_directory(root / kSglangRegistered)) {
    entries.push_back({.kind = EntryKind::Registered, .paths = {std::string(kSglangRegistered)}});
  }
  const fs::path unit = fs::path(kDiffusionTests) / "unit";
  if (!fs::is_directory(root / unit)) return entries;
  Entry entry{.kind = EntryKind::Pytest,
              .paths = {unit / "test_*.py"},
              .suite = std::string(kSglangDiffusionSuite),
              .batch = true,
              .on_request = true};
  entries.push_back(entry);
  entry.backend = "amd";
  entry.paths = nested_amd_unit_tests(root, unit, read);
  if (!entry.paths.empty()) entries.push_back(entry);
  return entries;
}

SglangSuiteLists read_sglang_suite_lists(const fs::path& root) {
  const fs::path runner = root / "test/run_suite.py";
  if (!fs::exists(runner)) return {};
  const python::Module module(read_file(runner));
  SglangSuiteLists lists;
  for (const python::Node node : module.root().subtree()) {
    if (const std::string backend = backend_of(node); !backend.empty()) lists.backends.insert(backend);
  }
  for (const std::string_view table : {"PER_COMMIT_SUITES", "NIGHTLY_SUITES", "OTHER_SUITES"}) {
    for (const python::Node row : python::module_constant(module.root(), table).children()) {
      for (const std::string& suite : string_items(row.child(python::Field::Value))) {
        lists.suites[backend_of(row.child(python::Field::Key))].insert(suite);
      }
    }
  }
  for (const python::Node item :
       python::module_constant(module.root(), "_SUITE_CHECKED_BACKENDS").children()) {
    lists.checked_backends.insert(backend_of(item));
  }
  return lists;
}

}  // namespace wavecheck
