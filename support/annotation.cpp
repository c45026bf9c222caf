#include "support/annotation.hpp"

#include <fmt/core.h>

#include "support/environment.hpp"
#include "support/escape.hpp"
#include "support/files.hpp"

namespace wavecheck {

std::string workflow_command(std::string_view level, const Annotation& annotation) {
  constexpr std::size_t kLongestTitle = 250;
  constexpr std::size_t kLongestMessage = 4096;
  const auto& [title, message, location] = annotation;
  std::string place;
  if (!location.file.empty()) place = "file=" + escape_workflow_property(location.file) + ",";
  if (!place.empty() && location.line > 0) place += fmt::format("line={},", location.line);
  return fmt::format("::{} {}title={}::{}\n", level, place,
                     escape_workflow_property(shorten(title, kLongestTitle)),
                     escape_workflow_message(shorten(printable(message), kLongestMessage)));
}

bool is_in_github_actions() { return environment_variable("GITHUB_ACTIONS") == "true"; }

}  // namespace wavecheck
