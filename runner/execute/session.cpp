#include "runner/execute/session.hpp"

#include "support/environment.hpp"

namespace wavecheck {

std::unique_ptr<Session> make_session(const SessionContext& context) {
  switch (context.batch.front()->entry->kind) {
    case EntryKind::Gtest:
      return make_gtest_session(context);
    case EntryKind::Launch:
      return make_launch_session(context);
    case EntryKind::Pytest:
    case EntryKind::Registered:
      return make_python_session(context);
    case EntryKind::Recipe:
      return make_recipe_session(context);
    case EntryKind::Command:
      return make_command_session(context);
  }
  return nullptr;
}

ChildSpec base_child_spec(const SessionContext& context) {
  const Project& project = context.project;
  const Test& test = *context.batch.front();
  ChildSpec spec{.directory = project.manifest.root};
  spec.environment = {{"WAVECHECK_ARCH", std::string(project.device.arch->name)},
                      {"WAVECHECK_DEVICE", std::string(to_string(project.device.kind))},
                      {"WAVECHECK_SKIPLISTS",
                       project.skiplists.empty() ? std::nullopt : std::optional(project.skiplists.string())},
                      {"WAVECHECK_TEST_PATH", test.path}};
  if (project.rocm) spec.environment["WAVECHECK_ROCM"] = rocm_version_text(*project.rocm);
  for (const auto& [name, value] : test.entry->environment) spec.environment[name] = value;
  return spec;
}

Result result_of_exit(const std::string& id, const ProcessEnd& end, std::string output) {
  Result result{.id = id, .status = Status::Pass, .output = std::move(output)};
  if (end.succeeded()) return result;
  result.status = end.signal != 0 ? Status::Crash : Status::Fail;
  if (end.timed_out) result.status = Status::Timeout;
  result.message = to_string(end);
  return result;
}

Result result_of_cut_short(const std::string& id, const ProcessEnd& end, std::string output) {
  Result result = result_of_exit(id, end, std::move(output));
  if (end.signal == 0 && !end.timed_out) {
    result.status = Status::Crash;
    result.message = to_string(end) + " before the case had ended";
  }
  return result;
}

std::string python_program() { return environment_variable("WAVECHECK_PYTHON").value_or("python3"); }

}  // namespace wavecheck
