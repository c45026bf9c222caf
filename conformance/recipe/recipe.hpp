// A serving recipe: a command for some hardware, and the figures that are claimed for it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "conformance/recipe/flags.hpp"
#include "model/arch.hpp"
#include "support/files.hpp"

namespace wavecheck::recipe {

namespace metric {
inline constexpr const char* kTotalThroughput = "total_throughput";
inline constexpr const char* kPerGpu = "tokens_per_sec_per_gpu";
inline constexpr const char* kTtft = "ttft_ms";
inline constexpr const char* kTpot = "tpot_ms";
inline constexpr const char* kInteractivity = "interactivity";
inline constexpr const char* kBaselineThroughput = "baseline_throughput_pct";
inline constexpr const char* kBaselineInteractivity = "baseline_interactivity_pct";
inline constexpr const char* kGsm8k = "gsm8k_pct";
}  // namespace metric

/// A number as it was printed: 716.42 stands for anything that rounds to it.
struct Figure {
  double value = 0;
  int decimals = 0;
  Location location;
};

using Figures = std::map<std::string, Figure>;

/// A run on other hardware to compare with.
struct Baseline {
  std::string name;
  fs::path result;  // may be absent, if the figures were recorded
  int gpus = 0;
  Figures recorded;
};

/// One benchmark or evaluation. What is optional here is checked if it is given.
struct Run {
  Location location;
  fs::path result;  // empty for figures that are only recorded
  std::string revision;
  Figures claims;
  std::optional<int> requests;  // or questions
  std::optional<int> line;      // of the result file; like the next two, it picks among appended runs
  std::optional<int> concurrency;
  std::string tag;
  std::optional<int> input_len;
  std::optional<int> output_len;
  bool mean_latency = false;  // rather than the median
  std::optional<Baseline> baseline;
};

struct Gate {
  Location location;
  std::string metric;
  std::vector<const Arch*> archs;  // none means every arch
  std::optional<int> concurrency;
  std::optional<double> min;
  std::optional<double> max;
};

/// One way to start the server.
struct ServerCommand {
  std::string overlay;  // the choices that gave it, if there are any
  std::vector<Flag> flags;
};

struct Recipe {
  Location location;
  std::string name;
  std::map<std::string, std::string> cell;  // a cookbook cell's coordinates; empty for a recipe file
  std::string hardware;
  const Arch* arch = nullptr;  // null for hardware that we do not know
  std::optional<int> gpus;     // on all nodes; a cookbook cell leaves it to the flags
  int nodes = 1;
  bool verified = false;
  std::vector<ServerCommand> commands;
  std::vector<Flag> required;
  std::vector<Flag> forbidden;
  std::vector<Run> speed;
  std::vector<Run> accuracy;
  std::vector<Gate> gates;
};

/// Reads our own YAML format.
Recipe load_recipe_file(const fs::path& path);

/// Keeps the number of decimals that the text shows. Thousands may be set off by commas.
Figure parse_figure(std::string_view text, const Location& location);

}  // namespace wavecheck::recipe
