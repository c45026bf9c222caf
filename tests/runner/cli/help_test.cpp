#include "support/text.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {
namespace {

/// What bash offers for the last of the words.
std::string completions(const std::string& words) {
  const Workspace workspace;
  workspace.write("completion.bash", workspace.wavecheck({"completion", "bash"}).out);
  return workspace
      .run({"bash", "-c",
            ". ./completion.bash; COMP_WORDS=(wavecheck " + words +
                "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _wavecheck; echo -n \"${COMPREPLY[*]}\""})
      .out;
}

TEST(Help, CompletesCommandsFlagsAndChoices) {
  EXPECT_EQ(completions("-C somewhere ru"), "run run-suite");
  EXPECT_EQ(completions("check launch.yaml --no-s"), "--no-sanitize");
  EXPECT_EQ(completions("run --arch gfx95"), "gfx950");
  EXPECT_EQ(completions("run --device e"), "emulator");
  EXPECT_EQ(completions("check exam"), "") << "file names are left to the shell";
}

TEST(Help, EveryCommandHasAnExampleAndAPlaceInTheManual) {
  const Workspace workspace;
  const std::string manual = workspace.wavecheck({"manual"}).out;
  const std::string commands = completions("''");
  ASSERT_THAT(commands, HasSubstr("triage"));
  for (const std::string_view command : split(commands, ' ')) {
    EXPECT_THAT(workspace.wavecheck({std::string(command), "--help"}).out, HasSubstr("Example:")) << command;
    EXPECT_THAT(manual, HasSubstr(".SS " + std::string(command) + "\n"));
  }
  EXPECT_THAT(manual, HasSubstr(R"(\-\-device auto|hip|cuda|emulator)"));
}

TEST(Help, EveryExampleParses) {
  const Workspace workspace;
  const std::string commands = completions("''");
  int parsed = 0;
  for (const std::string_view command : split(commands, ' ')) {
    const std::string help = workspace.wavecheck({"help", std::string(command)}).out;
    ASSERT_THAT(help, HasSubstr("Example:\n")) << command;
    for (const std::string_view line :
         split_lines(std::string_view(help).substr(help.find("Example:\n") + 9))) {
      if (!trim(line).starts_with("wavecheck ")) continue;
      // -C takes effect once all else is parsed, and before the command runs.
      const std::string arguments(line.substr(0, line.find(" | ")).substr(line.find("wavecheck ") + 10));
      const std::string words = workspace.run({"sh", "-c", "printf '%s\\n' -C absent " + arguments}).out;
      const auto lines = split_lines(words);
      EXPECT_THAT(workspace.wavecheck({lines.begin(), lines.end()}).err,
                  HasSubstr("cannot change to this folder"))
          << line;
      ++parsed;
    }
  }
  EXPECT_GE(parsed, 15);
}

TEST(Help, SaysWhatWasMeant) {
  const std::pair<std::vector<std::string>, std::string> mistakes[] = {
      {{"traige"}, "unknown command 'traige'; did you mean 'triage'? (see `wavecheck --help`)"},
      {{"help", "rn"}, "unknown command 'rn'; did you mean 'run'?"},
      {{"--verison"}, "unknown flag '--verison'; did you mean '--version'?"},
      {{"run", "--sute=x"}, "unknown flag '--sute'; did you mean '--suite'? (see `wavecheck run --help`)"},
      {{"run-suite", "--sute", "x"}, "did you mean '--suite'?"},
      {{"plan", "--partition", "2"}, "did you mean '--partitions'?"},
      {{"--json", "list"}, "--json goes after 'list'"},
      {{"doctor", "now"}, "unexpected argument 'now'"},
      {{"run", "--device", "emulater"}, "unknown --device 'emulater'; did you mean 'emulator'?"},
      {{"run", "--arch", "gfx492"}, "did you mean 'gfx942'?"},
      {{"run", "--jobs", "x"}, "--jobs takes a whole number, not 'x'"},
      {{"check", "x", "--timeout", "0"}, "--timeout takes a time above 0, such as 90, 45m or 1.5h, not '0'"},
      {{}, "Usage: wavecheck"}};
  for (const auto& [words, message] : mistakes) {
    const Outcome outcome = Workspace().wavecheck(words);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace wavecheck::test
