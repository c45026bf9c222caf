#pragma once

#include <string>
#include <string_view>

namespace wavecheck::triage {

/// "file::name", or the one that is known.
std::string test_id(std::string_view file, std::string_view name);
/// A path without the folder that the CI system checked out into.
std::string_view path_in_checkout(std::string_view path);

}  // namespace wavecheck::triage
