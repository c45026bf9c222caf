#pragma once

#include <string_view>
#include <unordered_map>

#include "runner/execute/batches.hpp"

namespace wavecheck {

/// Notices that two processes print a GoogleTest program's markers. A case that forks and returns twice ends
/// more often than it began, which one that only runs the program again does not.
class ForkWatch {
 public:
  explicit ForkWatch(const Batch& batch) {
    for (const Test* test : batch) open_.emplace(test->case_name(), 0);
  }

  void began(std::string_view name) {
    if (const auto found = open_.find(name); found != open_.end()) ++found->second;
  }

  void ended(std::string_view name) {
    if (const auto found = open_.find(name); found != open_.end() && --found->second < 0) has_forked_ = true;
  }

  bool has_forked() const { return has_forked_; }

 private:
  std::unordered_map<std::string_view, int> open_;
  bool has_forked_ = false;
};

}  // namespace wavecheck
