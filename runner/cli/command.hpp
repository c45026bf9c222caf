#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/arch.hpp"
#include "model/exit_status.hpp"
#include "support/json_fwd.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace wavecheck {

/// A flag or positional argument, as the manual and shell completion need it.
struct FlagHelp {
  std::vector<std::string> names;  // "-j" and "--jobs", or "FILE"
  std::string value;               // "DIR" or "any|new"; empty if it takes none
  std::vector<std::string> choices;
  std::string help;
};

/// Declares one command's flags. It keeps CLI11, which is slow to compile, in a single source file.
/// A usage is "--jobs,-j N" for an option, "--history DIR..." for one that takes several words, and "FILE"
/// for a positional argument.
class Flags {
 public:
  Flags(CLI::App& app, std::vector<FlagHelp>& described) : app_(app), described_(described) {}

  void flag(const std::string& names, bool& value, const std::string& help);
  /// For a string, a number, an optional of those, or a vector of strings (a repeatable option, or the
  /// remaining positional arguments). command.cpp instantiates each.
  template <typename Value>
  void option(const std::string& usage, Value& value, const std::string& help);
  template <typename Value>
  void required(const std::string& usage, Value& value, const std::string& help);
  /// An option limited to these words, in any letter case.
  void choice(const std::string& usage, std::string& value, const std::vector<std::string>& choices,
              const std::string& help);
  /// A time above 0: "90", "90s", "45m" or "1.5h".
  void duration(const std::string& name, std::optional<double>& seconds, const std::string& help);

  /// --arch; the value stays null if it is not given.
  void arch(const Arch*& value,
            const std::string& help = "Such as gfx942 or MI355X (default: the GPU present, else gfx942)");
  /// --device auto|hip|cuda|emulator
  void device(std::string& value);
  /// --json
  void json(bool& value);

 private:
  template <typename Value>
  CLI::Option& add(const std::string& usage, Value& value, const std::string& help);
  CLI::Option& describe(CLI::Option& option, const std::string& usage, std::vector<std::string> choices = {});

  CLI::App& app_;
  std::vector<FlagHelp>& described_;
};

/// Runs a command once its flags are parsed and `-C DIR` is the working directory. InputError and CannotJudge
/// are printed and become the exit status.
using CommandAction = std::function<ExitStatus()>;

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::function<CommandAction(Flags&)> declare;
  std::vector<FlagHelp> flags;  // its own, filled before any command runs
};

std::vector<Command>& all_commands();

/// Adds a command to the program: `const bool list_registered = register_command<ListCommand>(...)`, where
/// ListCommand has `void declare(Flags&)` and `ExitStatus run()`.
template <typename Type>
bool register_command(std::string name, std::string summary, std::string example) {
  all_commands().push_back({std::move(name), std::move(summary), std::move(example), [](Flags& flags) {
                              static Type command;
                              command.declare(flags);
                              return CommandAction([] { return command.run(); });
                            }});
  return true;
}

/// `words` are the program's arguments. Bad usage throws InputError.
ExitStatus parse_and_run(std::vector<std::string> words);

/// Prints a command's --json result to standard output.
void print_json(const Json& value);

}  // namespace wavecheck
