#include "skiplists/audit/launch_waivers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "skiplists/audit/takeover.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace wavecheck {
namespace {

struct WrittenTolerance {
  Tolerance tolerance;
  Location location;
};
using TolerancesByOutput = std::map<std::string, WrittenTolerance>;

/// What `compare` comes to on an arch, the narrowest target last; without one, the top level alone.
TolerancesByOutput tolerances_on(const YamlNode& launch, const Arch* arch) {
  std::multimap<ArchScope, YamlNode> layers = {{ArchScope::Any, launch}};
  for (const auto& [selector, target] : launch.required("targets").entries()) {
    const ArchSelection selection = select_archs(selector.text(), selector.location());
    if (std::ranges::count(selection.archs, arch) > 0) layers.emplace(selection.scope, target);
  }
  TolerancesByOutput tolerances;
  for (const auto& [scope, layer] : layers) {
    const std::optional<YamlNode> compare = layer.find("compare");
    if (!compare) continue;
    for (const auto& [name, value] : compare->entries())
      tolerances[std::string(trim(name.text()))] = {read_tolerance(value), name.location()};
  }
  return tolerances;
}

std::vector<double> limits_of(const Tolerance& tolerance) {
  if (tolerance.kind == Tolerance::Kind::Close) return {tolerance.rtol, tolerance.atol};
  if (tolerance.kind == Tolerance::Kind::Ulp) return {static_cast<double>(tolerance.ulp)};
  return {};
}

void add_launch_waivers(const std::string& path, const YamlNode& launch, std::vector<Waiver>& waivers) {
  std::vector<TolerancesByOutput> standards = {tolerances_on(launch, nullptr)};
  const ArchSelection cuda = select_archs("cuda");
  const ArchSelection rocm = select_archs("rocm");
  for (const Arch* arch : cuda.archs) standards.push_back(tolerances_on(launch, arch));
  std::map<std::string, Waiver> by_change;
  for (const Arch* arch : rocm.archs) {
    for (const auto& output : tolerances_on(launch, arch)) {
      const std::string& name = output.first;
      const WrittenTolerance& ours = output.second;
      const auto stricter = std::ranges::find_if(standards, [&](const TolerancesByOutput& standard) {
        return standard.contains(name) && is_wider_tolerance(standard.at(name).tolerance, ours.tolerance);
      });
      if (stricter == standards.end()) continue;
      const std::string change = fmt::format("{}: {} instead of {}", name, to_string(ours.tolerance),
                                             to_string(stricter->at(name).tolerance));
      const Waiver waiver{.source = Waiver::Source::Launch,
                          .location = ours.location,
                          .action = RuleAction::Tolerance,
                          .tests = {path},
                          .condition = name,
                          .change = change,
                          .limits = limits_of(ours.tolerance)};
      by_change.try_emplace(change, waiver).first->second.archs.push_back(arch);
    }
  }
  for (auto& [change, waiver] : by_change) waivers.push_back(std::move(waiver));
}

bool may_be_launch_file(const fs::path& path, const lint::Snapshot& snapshot) {
  if (path.extension() != ".yaml" && path.extension() != ".yml") return false;
  const auto names_it = [&](const std::string& glob) {
    return lint::entry_path_includes(glob, path.native());
  };
  return path.filename() == "launch.yaml" || std::ranges::any_of(snapshot.entries, [&](const Entry& entry) {
           return entry.kind == EntryKind::Launch && std::ranges::any_of(entry.paths, names_it);
         });
}

}  // namespace

std::vector<Waiver> launch_waivers(const lint::Project& project, const lint::Snapshot& snapshot) {
  std::vector<Waiver> waivers;
  for (const git::File& file : snapshot.files) {
    if (!may_be_launch_file(file.path, snapshot)) continue;
    const std::string text = decode_text(project.read(snapshot, file));
    if (const std::string lower = to_lower(text); !contains(lower, "targets") || !contains(lower, "compare"))
      continue;
    try {
      const YamlNode launch = YamlNode::parse(text, file.path);
      if (launch.is_map() && launch.find("targets")) add_launch_waivers(file.path, launch, waivers);
    } catch (const InputError& error) {
      // Such a file excuses nothing, since `check` and `run` refuse it.
      if (!snapshot.commit) log_warning(std::string(error.what()) + "; its tolerances are not audited");
    }
  }
  return waivers;
}

}  // namespace wavecheck
