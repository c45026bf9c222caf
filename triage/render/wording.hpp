// Phrases that every rendering shares.
#pragma once

#include <string>
#include <vector>

#include "triage/causes/causes.hpp"

namespace wavecheck::triage {

/// "9 failures in 4 logs, from 7 causes: 6 new, 1 already failing. 1 test fixed."
std::string headline_of(const Triage& triage);
/// "missing-dependency (cuda-only-package)"
std::string title_of(const Cause& cause);
/// "new", "also fails on the baseline", "flaky"; empty with nothing to compare.
std::string standing_phrase(Standing standing);
/// The test, or "(whole job)".
std::string subject_of(const Occurrence& occurrence);
/// "job.txt:120"
std::string place_of(const Occurrence& occurrence);
/// "log: what could not be read", for every log.
std::vector<std::string> gaps_of(const Triage& triage);
/// The first digits of the commit's id.
std::string short_id(const Suspect& suspect);

}  // namespace wavecheck::triage
