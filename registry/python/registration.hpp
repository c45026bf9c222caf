// SGLang's `register_<hw>_ci(...)` calls, read from the syntax tree with the same rules and the
// same error texts as its own ci_register.py.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "registry/python/syntax.hpp"

namespace wavecheck::python {

struct Registration {
  std::string backend;  // The `<hw>` of the call's name: "amd", "cuda", ...
  std::string suite;    // The effective suite: `<stage>-test-<runner_config>` for the pair.
  double est_time = 0;
  bool nightly = false;
  std::optional<std::string> disabled;  // The reason; an empty one disables too.
  bool pair_form = false;               // Given as `stage=` and `runner_config=`.
  int line = 0;
  int disabled_line = 0;

  bool is_enabled_on_amd() const { return backend == "amd" && !disabled; }
};

/// Whether the runner passes over this file of a test folder, as it does conftest.py and __init__.py.
bool is_package_file(std::string_view path);

struct RegistrationFault {
  int line = 0;
  std::string message;  // Without the file's name.
};

struct RegisteredFile {
  std::vector<Registration> registrations;
  /// A top-level `if __name__ == "__main__":` holds a call.
  bool has_main = false;
  /// What stops the original's run: a syntax error, or each malformed call's first fault.
  std::vector<RegistrationFault> errors;
  /// What the original misreads in silence: a computed `disabled=`, an indented call, ...
  std::vector<RegistrationFault> misread;
};

/// "amd" for `register_amd_ci`; empty for any name of another shape.
std::string_view registered_backend(std::string_view function);

/// Whether `statement` is `if __name__ == "__main__":`, in this operand order.
bool is_main_block(Node statement);

RegisteredFile read_registrations(const Module& module);

/// Reads and parses the files on all cores. An unreadable file has that as its error.
std::vector<RegisteredFile> read_registered_files(const std::vector<std::filesystem::path>& paths);

/// The error with which the original stops at this file, naming it `path`: a malformed call, no
/// registration, or an enabled one without a main block.
std::optional<RegistrationFault> collection_error(const RegisteredFile& file, std::string_view path);

}  // namespace wavecheck::python
