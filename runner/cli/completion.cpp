#include <fmt/format.h>

#include "runner/cli/command.hpp"

namespace wavecheck {
namespace {

/// One case for each flag with choices, then one that offers the command's flags. Anything else falls to file
/// names.
std::string completion_cases(const Command& command) {
  std::string cases;
  std::vector<std::string> words = {"--help", "-C", "--verbose"};
  for (const FlagHelp& flag : command.flags) {
    for (const std::string& name : flag.names) {
      if (name.starts_with('-')) words.push_back(name);
      if (flag.choices.empty()) continue;
      cases += fmt::format("    '{} {} '*) words='{}' ;;\n", command.name,
                           name.starts_with('-') ? name : command.name, fmt::join(flag.choices, " "));
    }
  }
  return cases + fmt::format("    '{} '*' -'*) words='{}' ;;\n", command.name, fmt::join(words, " "));
}

std::string bash_completion() {
  std::vector<std::string> names;
  std::string cases;
  for (const Command& command : all_commands()) {
    names.push_back(command.name);
    cases += completion_cases(command);
  }
  return fmt::format(R"sh(_wavecheck() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD-1]}} command='' words='' i
  for ((i = COMP_CWORD - 1; i > 0; i--)); do
    [[ ${{COMP_WORDS[i]}} == -* || ${{COMP_WORDS[i-1]}} == -C ]] || command=${{COMP_WORDS[i]}}
  done
  case "$command $previous $current" in
    ' -C '*) ;;
    ' '*) words='{}' ;;
{}  esac
  # shellcheck disable=SC2207
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _wavecheck wavecheck
)sh",
                     fmt::join(names, " "), cases);
}

class CompletionCommand {
 public:
  void declare(Flags& flags) { flags.choice("SHELL", shell_, {"bash", "zsh"}, "bash (the default) or zsh"); }

  ExitStatus run() {
    fmt::print("{}{}", shell_ == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "",
               bash_completion());
    return ExitStatus::Ok;
  }

 private:
  std::string shell_ = "bash";
};

const bool completion_registered = register_command<CompletionCommand>(
    "completion", "Print a script that completes commands and flags", "source <(wavecheck completion bash)");

}  // namespace
}  // namespace wavecheck
