#include <fmt/format.h>

#include "runner/cli/command.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace wavecheck {
namespace {

/// Lines that roff prints as they are, whatever they start with.
std::string roff_text(std::string_view text) {
  std::string lines;
  for (const std::string_view line : split_lines(text))
    lines += "\\&" + replace_all(replace_all(line, "\\", "\\e"), "-", "\\-") + "\n";
  return lines;
}

std::string manual_section(const Command& command) {
  std::string text = fmt::format(".SS {}\n{}", command.name, roff_text(command.summary + "."));
  for (const FlagHelp& flag : command.flags) {
    const std::string value = flag.value.empty() ? "" : " " + flag.value;
    text += fmt::format(".TP\n.B {}{}", roff_text(join(flag.names, ", ") + value), roff_text(flag.help));
  }
  return text + fmt::format(".PP\nExample:\n.RS\n.EX\n{}.EE\n.RE\n", roff_text(command.example));
}

class ManualCommand {
 public:
  void declare(Flags& /*flags*/) {}

  ExitStatus run() {
    fmt::print(R"(.TH WAVECHECK 1 "" "wavecheck {}"
.SH NAME
wavecheck \- ROCm CI triage and kernel conformance
.SH SYNOPSIS
.B wavecheck
[\fB\-C\fR \fIDIR\fR] [\fB\-\-verbose\fR] \fICOMMAND\fR [\fIARGUMENT\fR...]
.SH DESCRIPTION
Runs partitioned AMD CI jobs, checks kernels against CUDA references with or without an AMD GPU, audits skips and
tolerances, and names the cause of each failure. Results go to standard output, progress to standard error.
.SH COMMANDS
)",
               wavecheck_version());
    for (const Command& command : all_commands()) fmt::print("{}", manual_section(command));
    fmt::print(R"(.SH EXIT STATUS
0 if all is fine; 1 for a failure or an error finding; 2 for bad usage or input; 3 if no verdict was possible.
.SH SEE ALSO
The pages in share/doc/wavecheck/docs.
)");
    return ExitStatus::Ok;
  }
};

const bool manual_registered =
    register_command<ManualCommand>("manual", "Print the manual page", "wavecheck manual | man -l -");

}  // namespace
}  // namespace wavecheck
