#include "conformance/recipe/topology.hpp"

#include <fmt/core.h>

#include <utility>

#include "support/text.hpp"

namespace wavecheck::recipe {
namespace {

constexpr std::int64_t kGpusPerAmdNode = 8;
constexpr std::int64_t kMaxParallelSize = 65536;

class TopologyCheck {
 public:
  TopologyCheck(const std::vector<Flag>& flags, const Recipe& recipe)
      : flags_(flags), recipe_(recipe), location_(recipe.location) {}

  Topology run() {
    topology_.tp = size("--tp-size", 1);
    topology_.dp = size("--dp-size", 1);
    topology_.ep = size("--ep-size", 1);
    topology_.pp = size("--pp-size", 1);
    topology_.nodes = size("--nnodes", recipe_.nodes);
    // With DP attention the replicas lie inside the TP group instead of beside it.
    const bool dp_attention = find("--enable-dp-attention") != nullptr;
    const std::int64_t ranks = topology_.tp * topology_.pp * (dp_attention ? 1 : topology_.dp);
    topology_.gpus = size("--num-gpus", ranks);
    if (!topology_.findings.empty()) return topology_;

    require_divides("--ep-size", topology_.ep, "--tp-size", topology_.tp);
    if (dp_attention)
      require_divides("--dp-size (with DP attention)", topology_.dp, "--tp-size", topology_.tp);
    if (find("--num-gpus") != nullptr) {
      require_divides("the product of the parallel degrees",
                      topology_.tp * size("--ulysses-degree", 1) * size("--ring-degree", 1), "--num-gpus",
                      topology_.gpus);
    }
    require_divides("the number of nodes", topology_.nodes, "the number of GPUs", topology_.gpus);
    check_gpu_count();
    return topology_;
  }

 private:
  const Flag* find(std::string_view name) const { return find_flag(flags_, name); }

  std::int64_t size(std::string_view name, std::int64_t otherwise) {
    const Flag* flag = find(name);
    if (flag == nullptr) return otherwise;
    if (!std::exchange(has_size_, true)) location_ = flag->location;
    const auto value = parse_integer(flag->value);
    if (value && *value >= 1 && *value <= kMaxParallelSize) return *value;
    report(Severity::Error, fmt::format("{} needs a whole number from 1 to {}, not '{}'", name,
                                        kMaxParallelSize, flag->value));
    return otherwise;
  }

  void require_divides(std::string_view part_name, std::int64_t part, std::string_view whole_name,
                       std::int64_t whole) {
    if (whole % part != 0)
      report(Severity::Error,
             fmt::format("{} is {}, which does not divide {}, {}", part_name, part, whole_name, whole));
  }

  void check_gpu_count() {
    const std::string takes = fmt::format("TP {}, PP {} and DP {} take {}", topology_.tp, topology_.pp,
                                          topology_.dp, counted(topology_.gpus, "GPU"));
    if (recipe_.gpus && *recipe_.gpus != topology_.gpus) {
      report(has_size_ ? Severity::Error : Severity::Warning,
             fmt::format("{}, but the recipe has {}", takes, *recipe_.gpus));
    } else if (recipe_.arch != nullptr && recipe_.arch->vendor == Vendor::Amd &&
               topology_.gpus > kGpusPerAmdNode * topology_.nodes) {
      // A recipe file that counts more GPUs may leave --nnodes to its launcher.
      report(recipe_.gpus ? Severity::Warning : Severity::Error,
             fmt::format("{}, more than {} of {} can hold", takes, counted(topology_.nodes, "node"),
                         kGpusPerAmdNode));
    }
  }

  void report(Severity severity, std::string message) {
    topology_.findings.push_back({"topology", severity, std::move(message), location_});
  }

  const std::vector<Flag>& flags_;
  const Recipe& recipe_;
  Location location_;
  bool has_size_ = false;
  Topology topology_;
};

}  // namespace

Topology check_topology(const std::vector<Flag>& flags, const Recipe& recipe) {
  return TopologyCheck(flags, recipe).run();
}

}  // namespace wavecheck::recipe
