#include "runner/execute/python_launch.hpp"

#include "support/embedded_file.hpp"
#include "support/environment.hpp"
#include "support/json.hpp"

namespace wavecheck {

std::span<const EmbeddedFile> python_plugin_files();

namespace {

std::vector<std::string> python_command(const SessionContext& context) {
  const Test& first = *context.batch.front();
  std::vector<std::string> command = {python_program()};
  if (is_script(first)) {
    command.insert(command.end(), {context.project.manifest.root / first.path, "-f"});
  } else {
    command.insert(command.end(), {"-m", "wavecheck_runner", context.scratch / "pytest-cache"});
    for (const Test* test : context.batch) command.push_back(test->path);
  }
  command.insert(command.end(), first.entry->arguments.begin(), first.entry->arguments.end());
  // With a keyword, only pytest entries are selected.
  if (!context.selection.keyword.empty()) command.insert(command.end(), {"-k", context.selection.keyword});
  return command;
}

fs::path unpack_plugin(const fs::path& scratch) {
  fs::path folder = scratch / "python";
  if (fs::exists(folder)) return folder;
  for (const EmbeddedFile& file : python_plugin_files()) write_file(folder / file.name, file.contents);
  return folder;
}

fs::path write_plugin_request(const SessionContext& context, const PythonChannel& channel,
                              const std::optional<std::string>& python_path) {
  Json request = {{"script", is_script(*context.batch.front())},
                  {"ignore_skips", context.ignore_skips},
                  {"events", channel.events},
                  {"answer", channel.answer},
                  {"marker", channel.marker}};
  request["python_path"] = python_path ? Json(*python_path) : Json();
  for (const Test* test : context.batch)
    request["files"][fs::weakly_canonical(context.project.manifest.root / test->path)] = test->id;
  fs::path file = context.scratch / "request.json";
  write_file(file, dump_json(request));
  return file;
}

}  // namespace

ChildSpec python_child_spec(const SessionContext& context, const PythonChannel& channel) {
  ChildSpec spec = base_child_spec(context);
  spec.command = python_command(context);
  if (is_script(*context.batch.front()))
    spec.directory.clear();  // the original runner leaves its own to the file
  const auto python_path = spec.environment.contains("PYTHONPATH") ? spec.environment["PYTHONPATH"]
                                                                   : environment_variable("PYTHONPATH");
  spec.environment["PYTHONPATH"] =
      unpack_plugin(context.scratch).string() + (python_path.value_or("").empty() ? "" : ":" + *python_path);
  spec.environment["WAVECHECK_PYTHON_REQUEST"] = write_plugin_request(context, channel, python_path);
  spec.environment.emplace("PYTHONUNBUFFERED", "1");  // or a crash would take the last lines with it
  return spec;
}

}  // namespace wavecheck
