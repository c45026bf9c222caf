#pragma once

#include <string>
#include <vector>

namespace wavecheck::test {

/// A skiplist with one rule a line, the first on line 3. Each rule is a YAML flow map, whose braces are
/// optional.
inline std::string skiplist_of(const std::vector<std::string>& rules) {
  std::string text = "version: 1\nrules:\n";
  for (const std::string& rule : rules)
    text += "  - " + (rule.starts_with('{') ? rule : "{" + rule + "}") + "\n";
  return text;
}

}  // namespace wavecheck::test
