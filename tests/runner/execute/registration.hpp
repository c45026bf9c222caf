#pragma once

namespace wavecheck::test {

/// The lines that make a Python script a registered test.
inline constexpr const char* kRegistration =
    "def register_amd_ci(**_): pass\nregister_amd_ci(est_time=1, suite='s')\n";

}  // namespace wavecheck::test
