// Result files as SGLang's benchmark and GSM8K scripts write them. A file that is empty, cut short or lacks a
// field is an InputError.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "conformance/recipe/flags.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace wavecheck::recipe {

struct Latency {
  double median = 0;
  std::optional<double> mean;
  std::optional<double> deviation;
};

/// What --output-details adds: one entry for each request that was sent.
struct RequestDetails {
  std::vector<std::int64_t> input_lens;
  std::vector<std::int64_t> output_lens;
  std::vector<std::string> errors;
  std::vector<double> ttft_ms;
  std::vector<double> tpot_ms;  // from the gaps between tokens
};

/// One line of bench_serving's output.
struct SpeedResult {
  Location location;
  std::string tag;
  std::optional<int> concurrency;
  std::optional<int> input_len;  // set if every request was to have this length
  std::optional<int> output_len;
  std::vector<Flag> server;  // its settings, named as options
  std::int64_t completed = 0;
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  double seconds = 0;
  double total_throughput = 0;
  Latency ttft_ms;
  Latency tpot_ms;
  RequestDetails details;
};

struct AccuracyResult {
  Location location;
  double score = 0;      // from 0 to 1
  bool rounded = false;  // to three decimals
  std::optional<int> questions;
};

/// In file order; never empty.
std::vector<SpeedResult> read_speed_results(const fs::path& path);
std::vector<AccuracyResult> read_accuracy_results(const fs::path& path);

/// Whether bench_serving wrote the file, rather than an evaluation.
bool holds_speed_results(const fs::path& path);

}  // namespace wavecheck::recipe
