#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>

namespace wavecheck {

template <typename Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// What the child processes that have ended so far used.
inline rusage children_usage() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage;
}

inline double children_cpu_seconds() {
  const rusage usage = children_usage();
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

struct Cost {
  double wall = HUGE_VAL;
  double cpu = HUGE_VAL;  // of the whole process tree, which other load on the machine changes far less
};

/// The least that `work`, which runs programs, costs in several rounds. `prepare` precedes each and is not
/// counted.
inline Cost least_cost(
    int rounds, const std::function<void()>& work, const std::function<void()>& prepare = [] {}) {
  Cost least;
  for (int round = 0; round < rounds; ++round) {
    prepare();
    const double cpu_before = children_cpu_seconds();
    least.wall = std::min(least.wall, seconds_of(work));
    least.cpu = std::min(least.cpu, children_cpu_seconds() - cpu_before);
  }
  return least;
}

}  // namespace wavecheck
