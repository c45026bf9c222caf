// The rules that one file's facts decide.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "registry/lint/rules.hpp"
#include "support/text.hpp"

namespace wavecheck::lint {
namespace {

std::optional<std::string> suppression_fault(const Suppression& suppression) {
  static const std::vector<std::string> known = lint_rule_ids();
  if (suppression.ids.empty()) return "it names no finding";
  for (const std::string& id : suppression.ids) {
    if (std::ranges::count(known, id) == 0)
      return fmt::format("'{}' is not a finding's id{}", id, suggest(id, known));
  }
  if (suppression.reason.empty()) return "it gives no reason";
  return std::nullopt;
}

ArchSet fnuz_archs() {
  std::vector<const Arch*> archs = archs_in(every_amd_arch());
  std::erase_if(archs, [](const Arch* arch) { return arch->fp8 != Fp8Flavour::Fnuz; });
  return to_arch_set(archs);
}

std::string smell_message(const Smell& smell) {
  if (smell.id == "raw-ocp-fp8") {
    return fmt::format(
        "`{}` is OCP FP8, but gfx942 computes in FNUZ and its GEMMs refuse OCP operands; choose the dtype "
        "with is_fp8_fnuz(), or skip the test on ROCm",
        smell.code);
  }
  if (smell.id == "backend-assertion") {
    return fmt::format(
        "`{}` expects the FA backend, which ROCm resolves to another; expect the backend by platform, or "
        "skip that case on ROCm",
        smell.code);
  }
  if (smell.id == "exact-float-compare") {
    return fmt::format(
        "`{}` demands the same bits from two computations, which ROCm may fuse and round differently; use "
        "torch.testing.assert_close there",
        smell.code);
  }
  return fmt::format(
      "{} hides every GPU, and on a ROCm build an import that queries the device then raises; leave one GPU "
      "visible, or skip the test on ROCm",
      smell.code);
}

bool is_private_name(std::string_view name) { return name.starts_with('_') && !name.ends_with("__"); }

bool has_private_part(std::string_view module) {
  const std::vector<std::string_view> parts = split(module, '.');
  return std::any_of(parts.begin() + 1, parts.end(), is_private_name);
}

/// What is private about an import, or nothing.
std::string private_part(const Program& program, FileIndex file, const Import& import) {
  const Config& config = program.config;
  if (!contains(import.module, "._") && !import.name.starts_with('_')) return {};
  if (import.reach.on_amd == Certainty::Never || import.reach.catches_import_error) return {};
  // Whatever imports a ROCm package is meant for AMD, whether or not a test gets there.
  const bool from_rocm_package = !containing_package(config.rocm_packages, import.module).empty();
  if ((!from_rocm_package && !program.amd.may_run[file]) ||
      program.modules.is_first_party(import.module, file))
    return {};
  const std::string whole = import.name.empty() ? import.module : import.module + "." + import.name;
  if (!containing_package(config.private_allowed, whole).empty() ||
      !containing_package(config.cuda_only_packages, whole).empty())
    return {};
  if (has_private_part(import.module)) return import.module;
  return from_rocm_package && is_private_name(import.name) ? whole : "";
}

}  // namespace

void check_sources(const Snapshot& snapshot, Issues& issues) {
  for (const auto& [path, facts, is_registered] : snapshot.python) {
    if (const auto& error = facts->syntax_error) {
      issues.push_back(make_issue("syntax-error", Severity::Error, {path, error->line},
                                  error->message + "; no other rule can check this file until it parses"));
    }
    if (!facts->foreign_encoding.empty()) {
      issues.push_back(
          make_issue("odd-encoding", is_registered ? Severity::Error : Severity::Warning, {path, 1},
                     fmt::format("the file is in {}, which {}; save it as UTF-8", facts->foreign_encoding,
                                 is_registered ? "the registry cannot read" : "many tools misread")));
    }
    for (const Suppression& suppression : facts->suppressions) {
      if (const auto fault = suppression_fault(suppression)) {
        issues.push_back(make_issue(
            "bad-ignore", Severity::Warning, {path, suppression.comment_line},
            fmt::format("write this comment as `# wavecheck: ignore[ID] REASON`: {}", *fault), *fault));
      }
    }
  }
  for (const Finding& fault : snapshot.workflows.faults) issues.push_back({fault, {}, {}});
}

void check_smells(const Program& program, Issues& issues) {
  for (const AmdRoot& root : program.amd.roots) {
    if (!root.is_test()) continue;
    const PythonFile& file = program.snapshot.python[root.file];
    for (const Smell& smell : file.facts->smells) {
      const ArchSet harmed = smell.id == "raw-ocp-fp8" ? fnuz_archs() : every_amd_arch();
      if ((smell.archs & root.archs & harmed) == 0) continue;
      issues.push_back(
          make_issue(smell.id, Severity::Warning, {file.path, smell.line}, smell_message(smell), smell.code));
    }
  }
}

void check_private_imports(const Program& program, Issues& issues) {
  for (FileIndex index = 0; index < program.snapshot.python.size(); ++index) {
    const PythonFile& file = program.snapshot.python[index];
    std::set<std::pair<int, std::string>> reported;
    for (const Scope& scope : file.facts->scopes) {
      for (const Import& import : scope.imports) {
        const std::string name = private_part(program, index, import);
        if (name.empty() || !reported.emplace(import.line, name).second) continue;
        issues.push_back(make_issue("private-import", Severity::Warning, {file.path, import.line},
                                    fmt::format("{} is private to {}, whose next version may move or drop "
                                                "it; use its public interface, or copy what you need",
                                                name, name.substr(0, name.find('.'))),
                                    name));
      }
    }
  }
}

}  // namespace wavecheck::lint
