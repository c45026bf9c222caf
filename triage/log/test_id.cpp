#include "triage/log/test_id.hpp"

#include <re2/re2.h>

#include <algorithm>

namespace wavecheck::triage {

std::string test_id(std::string_view file, std::string_view name) {
  std::string id;
  id.reserve(file.size() + 2 + name.size());
  id.append(file).append(file.empty() || name.empty() ? "" : "::").append(name);
  return id;
}

std::string_view path_in_checkout(std::string_view path) {
  while (path.starts_with("./") || path.starts_with("../")) path.remove_prefix(path.find('/') + 1);
  if (!path.starts_with('/')) return path;
  static const RE2 workspace(
      R"(.*?/(?:_?work|__w)/[^/]+/[^/]+/|/sglang-checkout/|.*?/sglang/|.*?-packages/)");
  re2::StringPiece rest = path;
  if (RE2::Consume(&rest, workspace)) return {rest.data(), rest.size()};
  const std::size_t tests = std::min(path.find("/test/"), path.find("/tests/"));
  return tests == std::string_view::npos ? path : path.substr(tests + 1);
}

}  // namespace wavecheck::triage
