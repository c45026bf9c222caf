#include "support/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace wavecheck {

unsigned available_threads() {
  if (const auto text = environment_variable("WAVECHECK_THREADS"); text && !text->empty()) {
    const auto count = parse_integer(*text);
    if (!count || *count < 1 || *count > 4096) {
      throw InputError("WAVECHECK_THREADS must be a number from 1 to 4096, not '" + *text + "'");
    }
    return static_cast<unsigned>(*count);
  }
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

void parallel_for(std::size_t count, const std::function<void(std::size_t, unsigned)>& work,
                  unsigned threads) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr failure;
  std::size_t failed_index = count;
  const auto drain = [&](unsigned thread) {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        work(index, thread);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (index < failed_index) failure = std::current_exception();
        failed_index = std::min(failed_index, index);
      }
    }
  };
  {
    std::vector<std::jthread> others;
    for (unsigned thread = 1; thread < std::min<std::size_t>(threads, count); ++thread) {
      others.emplace_back(drain, thread);
    }
    drain(0);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace wavecheck
