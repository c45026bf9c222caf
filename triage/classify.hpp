#pragma once

#include <string_view>

#include "triage/diagnosis.hpp"
#include "triage/rules/rule_set.hpp"

namespace wavecheck::triage {

/// The main cause in the output of something that is known to have failed. `test` is its id, which helps
/// where the output does not say what was measured. Safe to call from several threads.
/// It never guesses, because a skiplist rule excuses a failure by this class.
Diagnosis classify(std::string_view output, std::string_view test = {},
                   const RuleSet& rules = RuleSet::builtin());

/// The same for a reader: where no rule gives a class, the words of the message may.
Diagnosis classify_or_guess(std::string_view output, std::string_view test = {},
                            const RuleSet& rules = RuleSet::builtin());

/// The same for a failure that a run has already given a class, which stands unless it is `unknown`.
Diagnosis classify_within(FailureClass recorded, std::string_view output, std::string_view message,
                          std::string_view test, const RuleSet& rules);

/// The rule's advice, with a message as its evidence.
Diagnosis diagnosis_from(const Rule& rule, std::string_view message);

/// Throws an InputError unless each of the rule's examples is classified by it.
void check_examples(const Rule& rule, const RuleSet& rules);
/// Throws an InputError unless each of the entry's examples gets its class.
void check_examples(const Vocabulary::Entry& entry, const RuleSet& rules);

}  // namespace wavecheck::triage
