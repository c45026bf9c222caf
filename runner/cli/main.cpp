// The program's entry: runs one command and turns its errors into an exit status.
#include <fmt/core.h>

#include <cerrno>
#include <cstdio>

#include "runner/cli/command.hpp"
#include "support/files.hpp"
#include "support/log.hpp"

namespace wavecheck {
namespace {

ExitStatus run_program(int argc, char** argv) {
  try {
    const ExitStatus status = parse_and_run({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw InputError("cannot write to standard output: " + errno_text(errno));
    }
    return status;
  } catch (const InputError& error) {
    log_error(error.what());
    return ExitStatus::BadInput;
  } catch (const fs::filesystem_error& error) {
    log_error(fmt::format("{}: {}", error.path1().string(), error.code().message()));
    return ExitStatus::BadInput;
  } catch (const CannotJudge& error) {
    log_error(error.what());
  } catch (const std::bad_alloc&) {
    log_error("out of memory");
  } catch (const std::exception& error) {
    log_error(fmt::format("internal error: {}", error.what()));
  }
  return ExitStatus::CannotJudge;
}

}  // namespace
}  // namespace wavecheck

int main(int argc, char** argv) { return static_cast<int>(wavecheck::run_program(argc, argv)); }
