#pragma once

#include <initializer_list>

namespace wavecheck {

enum class ExitStatus {
  Ok = 0,
  Failed = 1,
  BadInput = 2,
  CannotJudge = 3,
  SuiteFailed = 255,  // only from `run-suite`, as from SGLang's runner
};

/// Bad input outranks a failure, and a failure outranks a missing verdict.
constexpr ExitStatus worst(ExitStatus a, ExitStatus b) {
  for (const ExitStatus status :
       {ExitStatus::BadInput, ExitStatus::SuiteFailed, ExitStatus::Failed, ExitStatus::CannotJudge}) {
    if (a == status || b == status) return status;
  }
  return ExitStatus::Ok;
}

}  // namespace wavecheck
