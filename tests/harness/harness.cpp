#include "tests/harness/harness.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "support/environment.hpp"
#include "support/json.hpp"

namespace wavecheck::test {

fs::path source_dir() { return WAVECHECK_SOURCE_DIR; }
fs::path binary_dir() { return WAVECHECK_BINARY_DIR; }

std::optional<fs::path> shared_file(const fs::path& relative) {
  const fs::path root =
      environment_variable("WAVECHECK_SHARED").value_or(source_dir().parent_path() / "shared");
  if (!fs::exists(root / relative)) return std::nullopt;
  return root / relative;
}

std::optional<fs::path> peer_program(const std::string& name) {
  const auto peers = environment_variable("WAVECHECK_PEERS");
  if (!peers || peers->empty()) return std::nullopt;
  for (const fs::path& folder : {fs::path(*peers) / "bin", fs::path("/usr/sbin")}) {
    if (fs::exists(folder / name)) return folder / name;
  }
  if (auto found = find_program(name)) return found;
  throw std::runtime_error("the extra tier is on, but " + name + " is not installed");
}

bool emulator_built() { return fs::exists(binary_dir() / "libwavecheck_emulator.so"); }

bool sanitized() { return !std::string_view(WAVECHECK_SANITIZE).empty(); }

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

Json Outcome::json() const { return parse_json(out, {"standard output"}); }

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "status " << outcome.status << "\n--- out\n" << outcome.out << "--- err\n" << outcome.err;
}

void expect_bad_input(const Outcome& outcome, std::string_view cause) {
  EXPECT_EQ(outcome.status, 2) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr(cause));
}

fs::path Workspace::write(const fs::path& name, std::string_view contents) const {
  write_file(path() / name, contents);
  return path() / name;
}

std::string Workspace::read(const fs::path& name) const { return read_file(path() / name); }

fs::path Workspace::copy(const fs::path& from, const fs::path& name) const {
  fs::create_directories((path() / name).parent_path());
  fs::copy(from, path() / name, fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  return path() / name;
}

// Spawned directly, so that the product's own process code is not both subject and witness.
Outcome Workspace::run(const std::vector<std::string>& command,
                       const std::vector<std::string>& environment) const {
  std::vector<std::string> words = {"env", "-C", path()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view entry = *variable;
    for (const std::string_view prefix :
         {"GITHUB_", "SLURM_", "BUILDKITE", "CI_NODE_", "JOB_COMPLETION_INDEX"}) {
      if (entry.starts_with(prefix))
        words.insert(words.end(), {"-u", std::string(entry.substr(0, entry.find('=')))});
    }
  }
  words.insert(words.end(), environment.begin(), environment.end());
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });

  const TempDir streams;
  const fs::path out = streams.path() / "out";
  const fs::path err = streams.path() / "err";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error = posix_spawnp(&child, "env", &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + command.front() + ": " + errno_text(error));
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    const int code = errno;
    if (code != EINTR)
      throw std::runtime_error("cannot wait for " + command.front() + ": " + errno_text(code));
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out), read_file(err)};
}

Outcome Workspace::wavecheck(std::vector<std::string> arguments,
                             const std::vector<std::string>& environment) const {
  arguments.insert(arguments.begin(), binary_dir() / "wavecheck");
  return run(arguments, environment);
}

std::string input_error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace wavecheck::test
