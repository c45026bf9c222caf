#pragma once

#include <string>

#include "registry/facts/facts.hpp"
#include "tests/harness/harness.hpp"

namespace wavecheck::test {

/// The facts of a Python file that imports pytest, unittest and torch and goes on with `source`.
inline lint::FileFacts facts_of(const std::string& source) {
  static const lint::Config config = lint::Config::load(TempDir().path());
  lint::FileFacts facts =
      lint::extract_facts("import pytest, unittest, torch\n" + source, config, lint::Depth::Everything);
  EXPECT_FALSE(facts.syntax_error) << source;
  return facts;
}

}  // namespace wavecheck::test
