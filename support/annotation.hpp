#pragma once

#include <string>
#include <string_view>

#include "support/error.hpp"

namespace wavecheck {

/// A remark that GitHub Actions shows on a job, and beside the line if the file is relative to the
/// repository.
struct Annotation {
  std::string title;
  std::string message;
  Location location;
};

/// The line that makes it, cut to GitHub's limits. `level` is error, warning or notice.
std::string workflow_command(std::string_view level, const Annotation& annotation);

bool is_in_github_actions();

}  // namespace wavecheck
