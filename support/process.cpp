#include "support/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>

#include "support/bounded_text.hpp"
#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

/// A stream of the child, read without ever blocking.
class CapturedStream {
 public:
  explicit CapturedStream(std::size_t limit) : text_(limit) {
    fcntl(pipe_.read_end.get(), F_SETFL, O_NONBLOCK);
  }

  Descriptor& write_end() { return pipe_.write_end; }
  bool is_open() const { return pipe_.read_end.is_open(); }
  pollfd poll_request() const { return {pipe_.read_end.get(), POLLIN, 0}; }
  std::string take() { return text_.take(); }

  /// One read empties the pipe, which holds no more than the buffer does.
  void read_available() {
    if (!is_open()) return;
    std::array<char, 65536> buffer;
    const ssize_t count = read(pipe_.read_end.get(), buffer.data(), buffer.size());
    if (count > 0) text_.append({buffer.data(), static_cast<std::size_t>(count)});
    if (count == 0) pipe_.read_end.close();
  }

 private:
  Pipe pipe_;
  BoundedText text_;
};

/// A file in memory rather than a pipe, so that a child that does not read its input cannot stall us.
Descriptor input_file(std::string_view contents) {
  Descriptor file(memfd_create("input", MFD_CLOEXEC));
  if (!file.is_open() || !write_all(file.get(), contents)) {
    throw CannotJudge("cannot hold a program's input: " + errno_text(errno));
  }
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

pid_t spawn_tool(const std::vector<std::string>& command, const ProcessOptions& options, int out, int err) {
  const Descriptor input = input_file(options.input);
  const std::vector<std::string> environment = changed_environment(options.environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
  if (!options.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, options.directory.c_str());
  pid_t child = 0;
  const int error = posix_spawnp(&child, command.at(0).c_str(), &actions, nullptr, exec_array(command).data(),
                                 exec_array(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw CannotJudge(fmt::format("cannot start {}: {}", command.front(), errno_text(error)));
  return child;
}

/// A parent can leave SIGCHLD ignored, and the kernel then discards exit statuses.
void keep_exit_statuses() {
  struct sigaction action{};
  sigaction(SIGCHLD, nullptr, &action);
  if (action.sa_handler == SIG_IGN) std::signal(SIGCHLD, SIG_DFL);
}

bool has_ended(pid_t child, int& status) {
  const pid_t ended = waitpid(child, &status, WNOHANG);
  if (ended < 0) throw CannotJudge("cannot learn how a program ended: " + errno_text(errno));
  return ended == child;
}

void kill_with_descendants(pid_t child) {
  kill(child, SIGSTOP);  // so that it starts no more of them
  for (const pid_t descendant : descendants_of(child)) kill(descendant, SIGKILL);
  kill(child, SIGKILL);
}

/// The parent of a live process, from "pid (name) state parent ..." in /proc. The name may hold anything.
std::optional<pid_t> parent_process(const fs::path& proc_folder) {
  const Descriptor file(open((proc_folder / "stat").c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 256> buffer;
  const ssize_t count = read(file.get(), buffer.data(), buffer.size());
  if (count <= 0) return std::nullopt;
  const std::string_view line(buffer.data(), count);
  const auto fields = split(line.substr(line.rfind(')') + 1), ' ');
  return fields.size() > 2 ? parse_integer(fields[2]) : std::nullopt;
}

}  // namespace

std::vector<std::string> changed_environment(const EnvironmentChanges& changes) {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view entry = *variable;
    if (!changes.contains(std::string(entry.substr(0, entry.find('='))))) variables.emplace_back(entry);
  }
  for (const auto& [name, value] : changes) {
    if (value) variables.push_back(name + "=" + *value);
  }
  return variables;
}

ProcessEnd ProcessEnd::from_wait_status(int status) {
  return WIFSIGNALED(status) ? ProcessEnd{.signal = WTERMSIG(status)}
                             : ProcessEnd{.exit_code = WEXITSTATUS(status)};
}

std::string to_string(const ProcessEnd& end) {
  if (end.timed_out) return "timed out";
  if (end.signal == 0) return fmt::format("exited with status {}", end.exit_code);
  const char* name = sigabbrev_np(end.signal);
  return name != nullptr ? fmt::format("was killed by SIG{}", name)
                         : fmt::format("was killed by signal {}", end.signal);
}

ProcessResult run_process(const std::vector<std::string>& command, const ProcessOptions& options) {
  keep_exit_statuses();
  CapturedStream out(options.output_limit);
  CapturedStream err(options.output_limit);
  const pid_t child = spawn_tool(command, options, out.write_end().get(),
                                 (options.merge_streams ? out : err).write_end().get());
  out.write_end().close();
  err.write_end().close();

  const auto start = std::chrono::steady_clock::now();
  bool timed_out = false;
  int status = 0;
  // The child's exit ends the wait, not the end of its streams, which a daemon that it left may hold open.
  for (bool ended = false; !ended;) {
    std::array requests = {out.poll_request(), err.poll_request()};
    poll(requests.data(), requests.size(), out.is_open() || err.is_open() ? 50 : 1);
    ended = has_ended(child, status);
    out.read_available();
    err.read_available();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (!ended && !timed_out && options.timeout_seconds > 0 && elapsed.count() > options.timeout_seconds) {
      timed_out = true;
      kill_with_descendants(child);
    }
  }
  ProcessResult result{ProcessEnd::from_wait_status(status), out.take(), err.take()};
  result.end.timed_out = timed_out;
  return result;
}

std::vector<pid_t> descendants_of(pid_t ancestor) {
  std::multimap<pid_t, pid_t> children;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/proc", ignored)) {
    const auto process = parse_integer(entry.path().filename().native());
    if (const auto parent = process ? parent_process(entry.path()) : std::nullopt)
      children.emplace(*parent, *process);
  }
  std::vector<pid_t> family = {ancestor};
  for (std::size_t next = 0; next < family.size(); ++next) {
    while (const auto child = children.extract(family[next])) family.push_back(child.mapped());
  }
  family.erase(family.begin());
  return family;
}

std::vector<char*> exec_array(const std::vector<std::string>& words) {
  std::vector<char*> array;
  array.reserve(words.size() + 1);
  for (const std::string& word : words) array.push_back(const_cast<char*>(word.c_str()));
  array.push_back(nullptr);
  return array;
}

}  // namespace wavecheck
