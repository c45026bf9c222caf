// The insides of a running case, shared by the files that implement Case.
#pragma once

#include <map>
#include <set>

#include "conformance/testing/case.hpp"
#include "conformance/testing/recordings.hpp"
#include "model/case_report.hpp"
#include "support/digest.hpp"

namespace wavecheck::engine {

/// Leaves the body of a case. It is no std::exception, so that a body's own handlers let it pass.
struct UnmetNeed {
  Need need;
};

struct CaseState {
  /// An input with the poison around it.
  struct Watched {
    std::string name;
    DeviceTensor storage;
    Tensor before;
    std::size_t margin = 0;   // elements of poison at each end of a row
    bool may_change = false;  // apart from that poison
  };

  Contract contract;
  std::source_location defined_at;
  CaseReport report;
  Random random;
  /// How outputs start. A case that may have read one is repeated with other poison.
  Tensor (*poison)(const Tensor&) = poison_for;

  std::set<Stream*> streams;
  std::optional<SpGroup> sp_group;
  std::vector<Watched> watched;
  Digest input_digest;
  /// Inputs and models, under "input:NAME" and "model:NAME", with each model's tolerance as metadata.
  TensorFile dump;
  std::map<std::string, Recording> recorded;
  int expectations = 0;
  bool expects_refusal = false;
  /// What keeps the case from a verdict unless it fails anyway.
  std::string obstacle;

  Stream& stream(int index);
  /// Tells GoogleTest and the report.
  void fail(Finding finding);
  void fail(const std::string& id, FailureClass failure_class, const std::string& message,
            const std::source_location& where);
};

/// With the file relative to the project's root.
Location location_of(const std::source_location& where);

}  // namespace wavecheck::engine
