#include "conformance/compare/compare_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "conformance/compare/diagnosis.hpp"
#include "conformance/compare/measure.hpp"
#include "conformance/tensor/tensor_file.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

void keep_only(TensorFile& file, const std::vector<std::string>& names) {
  if (names.empty() || file.unnamed) return;
  std::erase_if(file.tensors, [&](const auto& entry) { return std::ranges::count(names, entry.first) == 0; });
}

void require_tensors(const TensorFile& file, const fs::path& path, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (file.unnamed || file.tensors.contains(name)) continue;
    throw InputError(
        {path}, fmt::format("there is no tensor '{}'{}", name, suggest(name, tensor_names(file.tensors))));
  }
}

void name_after(TensorFile& unnamed, const TensorFile& other, const fs::path& other_path) {
  if (other.tensors.size() != 1) {
    throw InputError({other_path},
                     fmt::format("a .npy file has one tensor, but this has {}; choose one with --tensor",
                                 other.tensors.size()));
  }
  unnamed.tensors = TensorMap{{other.tensors.begin()->first, unnamed.tensors.begin()->second}};
}

}  // namespace

FileComparison compare_files(const fs::path& actual, const fs::path& expected, const Tolerance& tolerance,
                             const std::vector<std::string>& names) {
  TensorFile found = read_tensor_file(actual);
  TensorFile wanted = read_tensor_file(expected);
  if (wanted.unnamed) require_tensors(found, actual, names);
  require_tensors(wanted, expected, names);
  keep_only(found, names);
  keep_only(wanted, names);
  if (wanted.tensors.empty())
    throw InputError({expected}, "the file has no tensors, so there is nothing to compare");
  if (std::ranges::all_of(wanted.tensors, [](const auto& entry) { return entry.second.size() == 0; }))
    throw InputError({expected}, "every tensor is empty, so there is nothing to compare");
  if (wanted.unnamed) {
    name_after(wanted, found, actual);
  } else if (found.unnamed) {
    name_after(found, wanted, expected);
  }

  FileComparison result;
  for (const auto& [name, reference] : wanted.tensors) {
    const auto tensor = found.tensors.find(name);
    if (tensor == found.tensors.end()) {
      result.findings.push_back(
          {"mismatch", Severity::Error,
           fmt::format("'{}' is missing{}", name, suggest(name, tensor_names(found.tensors)))});
      continue;
    }
    const Comparison comparison = compare(tensor->second, reference, tolerance);
    result.measurements.push_back(measure(name, comparison, tensor->second, reference, tolerance));
    if (!comparison.passed())
      result.findings.push_back(diagnose(name, comparison, tensor->second, reference));
  }
  for (const auto& [name, tensor] : found.tensors) {
    if (wanted.tensors.contains(name)) continue;
    result.findings.push_back(
        {"not-compared", Severity::Warning, fmt::format("'{}' has no reference", name)});
  }
  for (Finding& finding : result.findings) finding.location.file = actual;
  return result;
}

}  // namespace wavecheck
