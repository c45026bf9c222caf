// Parses the command line, and is the only user of CLI11.
#include "runner/cli/command.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <type_traits>

#include "support/files.hpp"
#include "support/json.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace wavecheck {
namespace {

constexpr std::string_view kFirstSteps = R"(wavecheck init                  # find this repository's tests
wavecheck run --arch MI300X     # run them
wavecheck lint                  # what would break on ROCm
wavecheck help check            # the flags of a command, with an example)";

/// Shows an option's value by its name alone, without CLI11's type and validators.
class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() {
    label("SUBCOMMAND", "COMMAND");
    label("Positionals", "Arguments");
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    const std::string name = option->get_positional() ? "" : option->get_option_text();
    return name.empty() ? "" : " " + name;
  }
};

std::string example_footer(std::string_view example) {
  return "Example:\n  " + replace_all(example, "\n", "\n  ");
}

template <typename Value>
constexpr bool kIsOptional = false;
template <typename Value>
constexpr bool kIsOptional<std::optional<Value>> = true;

/// CLI11 would say only that it "could not convert" a word.
template <typename Value>
void require_number(CLI::Option& option) {
  if constexpr (kIsOptional<Value>) {
    require_number<typename Value::value_type>(option);
  } else if constexpr (std::is_arithmetic_v<Value>) {
    option.each([name = option.get_name()](const std::string& text) {
      Value ignored{};
      if (CLI::detail::lexical_cast(text, ignored)) return;
      throw InputError(fmt::format("{} takes {}, not '{}'", name,
                                   std::is_integral_v<Value> ? "a whole number" : "a number", text));
    });
  }
}

double parse_duration(const std::string& text, std::string_view flag) {
  const std::size_t unit = text.empty() ? std::string_view::npos : std::string_view("smh").find(text.back());
  const auto number = parse_number(unit == std::string_view::npos ? text : text.substr(0, text.size() - 1));
  if (!number || !std::isfinite(*number) || *number <= 0) {
    throw InputError(fmt::format("{} takes a time above 0, such as 90, 45m or 1.5h, not '{}'", flag, text));
  }
  return unit == std::string_view::npos ? *number : *number * std::pow(60, unit);
}

std::string names_of(const std::string& usage) { return usage.substr(0, usage.find(' ')); }

struct GlobalFlags {
  void declare(CLI::App& app) {
    app.add_option("-C", directory, "Work as if started in this folder")->option_text("DIR");
    app.add_flag("--verbose", verbose, "Say more on standard error");
  }

  void apply() const {
    set_verbose_logging(verbose);
    std::error_code error;
    if (!directory.empty()) fs::current_path(directory, error);
    if (error) throw InputError({directory}, "cannot change to this folder: " + error.message());
  }

  std::string directory;
  bool verbose = false;
};

std::vector<std::string> flag_names(const CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& word : option->get_lnames()) names.push_back("--" + word);
    for (const std::string& letter : option->get_snames()) names.push_back("-" + letter);
  }
  return names;
}

std::string unknown_word(std::string_view what, const std::string& word,
                         const std::vector<std::string>& known) {
  return fmt::format("unknown {} '{}'{}", what, word, suggest(word, known));
}

/// A word that CLI11 could not place explains the rest, such as a required flag that seems to be missing.
std::string usage_fault(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App* command = app.get_subcommands().empty() ? nullptr : app.get_subcommands().front();
  const std::vector<std::string> strays = app.remaining(true);
  if (strays.empty()) return command != nullptr ? error.what() : "name a command";
  const std::string& word = strays.front();
  const bool is_before_command = !app.remaining().empty();
  if (!word.starts_with('-')) {
    if (!is_before_command) return fmt::format("unexpected argument '{}'", word);
    std::vector<std::string> names(all_commands().size());
    std::ranges::transform(all_commands(), names.begin(), &Command::name);
    return unknown_word("command", word, names);
  }
  const std::string flag = word.substr(0, word.find('='));
  if (is_before_command && command != nullptr && command->get_option_no_throw(flag) != nullptr)
    return fmt::format("{} goes after '{}'", flag, command->get_name());
  return unknown_word("flag", flag, flag_names(is_before_command ? app : *command));
}

/// `help run` and `version`, as other programs take them.
void spell_as_flags(std::vector<std::string>& words) {
  if (words.empty()) return;
  if (words.front() == "version") words.front() = "--version";
  if (words.front() != "help") return;
  words.erase(words.begin());
  words.emplace_back("--help");
}

}  // namespace

std::vector<Command>& all_commands() {
  static std::vector<Command> commands;
  return commands;
}

ExitStatus parse_and_run(std::vector<std::string> words) {
  CLI::App app("ROCm CI triage and kernel conformance", "wavecheck");
  app.formatter(std::make_shared<HelpFormatter>());
  app.footer(example_footer(kFirstSteps));
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", fmt::format("wavecheck {}", wavecheck_version()), "Print the version");
  app.require_subcommand(1);
  GlobalFlags global;
  global.declare(app);

  std::ranges::sort(all_commands(), {}, &Command::name);
  std::map<std::string, CommandAction> actions;
  for (Command& command : all_commands()) {
    CLI::App& subcommand = *app.add_subcommand(command.name, command.summary)->group("Commands");
    subcommand.footer(example_footer(command.example));
    Flags flags(subcommand, command.flags);
    actions[command.name] = command.declare(flags);
    global.declare(subcommand);
  }

  if (words.empty()) {
    fmt::print(stderr, "{}", app.help());
    return ExitStatus::BadInput;
  }
  spell_as_flags(words);
  std::ranges::reverse(words);  // CLI11 takes them from the back
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    const bool is_for_unknown_command = app.get_subcommands().empty() && !app.remaining().empty();
    if (error.get_exit_code() == 0 && !is_for_unknown_command) {
      app.exit(error);
      return ExitStatus::Ok;
    }
    const std::string command =
        app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
    throw InputError(fmt::format("{} (see `wavecheck {}--help`)", usage_fault(app, error), command));
  }
  global.apply();
  return actions.at(app.get_subcommands().front()->get_name())();
}

void print_json(const Json& value) { fmt::print("{}\n", dump_json(value, 2)); }

CLI::Option& Flags::describe(CLI::Option& option, const std::string& usage,
                             std::vector<std::string> choices) {
  const std::size_t space = usage.find(' ');
  FlagHelp flag{.value = space != std::string::npos ? usage.substr(space + 1) : join(choices, "|"),
                .choices = std::move(choices),
                .help = option.get_description()};
  for (const std::string& letter : option.get_snames()) flag.names.push_back("-" + letter);
  for (const std::string& word : option.get_lnames()) flag.names.push_back("--" + word);
  if (flag.names.empty()) flag.names.push_back(option.get_name());
  if (!flag.value.empty()) option.option_text(flag.value)->type_name(flag.value);
  described_.push_back(std::move(flag));
  return option;
}

template <typename Value>
CLI::Option& Flags::add(const std::string& usage, Value& value, const std::string& help) {
  CLI::Option& option = *app_.add_option(names_of(usage), value, help);
  if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
    // Otherwise a repeatable option would swallow the positional arguments after it.
    option.allow_extra_args(option.get_positional() || usage.ends_with("..."));
  } else {
    option.multi_option_policy(option.get_positional() ? CLI::MultiOptionPolicy::Throw
                                                       : CLI::MultiOptionPolicy::TakeLast);
  }
  require_number<Value>(option);
  return option;
}

void Flags::flag(const std::string& names, bool& value, const std::string& help) {
  describe(*app_.add_flag(names, value, help), names);
}

template <typename Value>
void Flags::option(const std::string& usage, Value& value, const std::string& help) {
  describe(add(usage, value, help), usage);
}

template <typename Value>
void Flags::required(const std::string& usage, Value& value, const std::string& help) {
  describe(add(usage, value, help), usage).required();
}

void Flags::choice(const std::string& usage, std::string& value, const std::vector<std::string>& choices,
                   const std::string& help) {
  CLI::Option& option = describe(add(usage, value, help), usage, choices);
  option.transform([choices, name = option.get_name()](const std::string& text) {
    const std::string word = to_lower(text);
    if (std::ranges::count(choices, word) == 0) throw InputError(unknown_word(name, text, choices));
    return word;
  });
}

void Flags::duration(const std::string& name, std::optional<double>& seconds, const std::string& help) {
  const auto read = [name, &seconds](const std::string& text) { seconds = parse_duration(text, name); };
  describe(*app_.add_option_function<std::string>(name, read, help), name + " TIME")
      .multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

void Flags::arch(const Arch*& value, const std::string& help) {
  std::vector<std::string> names;
  for (const Arch& arch : all_archs()) names.emplace_back(arch.name);
  const auto read = [&value](const std::string& name) { value = &require_arch(name); };
  describe(*app_.add_option_function<std::string>("--arch", read, help), "--arch ARCH", std::move(names))
      .multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

void Flags::device(std::string& value) {
  choice("--device", value, {"auto", "hip", "cuda", "emulator"}, "Where kernels run (default: auto)");
}

void Flags::json(bool& value) { flag("--json", value, "Print the result as JSON"); }

template void Flags::option(const std::string&, std::string&, const std::string&);
template void Flags::option(const std::string&, int&, const std::string&);
template void Flags::option(const std::string&, std::optional<std::string>&, const std::string&);
template void Flags::option(const std::string&, std::optional<int>&, const std::string&);
template void Flags::option(const std::string&, std::optional<std::int64_t>&, const std::string&);
template void Flags::option(const std::string&, std::optional<std::uint64_t>&, const std::string&);
template void Flags::option(const std::string&, std::optional<double>&, const std::string&);
template void Flags::option(const std::string&, std::vector<std::string>&, const std::string&);
template void Flags::required(const std::string&, std::string&, const std::string&);
template void Flags::required(const std::string&, std::vector<std::string>&, const std::string&);

}  // namespace wavecheck
