// Which partition this job is: from the command line, or from the CI system that started it.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "support/environment.hpp"

namespace wavecheck {

struct PartitionIndex {
  int index = 0;
  int count = 1;
  std::string source;  // the CI system that said so, if one did
};

using VariableReader = std::function<std::optional<std::string>(const char*)>;

/// `flag` is "I/N", "auto", "auto/N" or empty. Without a flag the CI system decides if there is one; "auto"
/// insists on one, and N supplies the count that Kubernetes does not give.
PartitionIndex resolve_partition(const std::string& flag,
                                 const VariableReader& variable = environment_variable);

/// Throws unless a plan can have this many partitions.
void check_partition_count(std::int64_t count);

}  // namespace wavecheck
