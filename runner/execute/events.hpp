#pragma once

#include <string>
#include <string_view>

#include "model/result.hpp"
#include "registry/discover.hpp"

namespace wavecheck {

/// Hears a run, in one order and on one thread.
class RunObserver {
 public:
  virtual ~RunObserver() = default;

  /// A worker turns to this test or case, or goes idle if the id is empty.
  virtual void began(int /*worker*/, const std::string& /*id*/) {}
  virtual void output(std::string_view /*bytes*/) {}
  /// A Python case that the selection does not want.
  virtual void left_out(const std::string& /*id*/) {}
  /// Final: after the policy and any retries. Once for each id, unless it `replaces_earlier`.
  virtual void result(const Result& /*result*/) {}
  /// A planned test has all its results. Not called for one that the run gave up on.
  virtual void ended(const Test& /*test*/, double /*seconds*/) {}
  /// Several times a second, whatever happens.
  virtual void tick() {}
  /// Ends the run early.
  virtual bool has_seen_enough() const { return false; }
};

}  // namespace wavecheck
