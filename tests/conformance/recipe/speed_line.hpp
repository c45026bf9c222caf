#pragma once

#include <string>

namespace wavecheck::recipe {

/// A constructed line of a serving benchmark's results.
inline const std::string speed_line =
    R"({"dataset_name": "random", "request_rate": Infinity, "max_concurrency": 32, "random_input_len": 1024, )"
    R"("random_output_len": 1024, "random_range_ratio": 1.0, "duration": 114.346, "completed": 320, )"
    R"("total_input_tokens": 327680, "total_output_tokens": 327680, "total_throughput": 5731.3649, )"
    R"("median_ttft_ms": 514.8845, "median_tpot_ms": 10.6696, "std_tpot_ms": 1.0, "tag": "constructed NaN"})"
    "\n";

}  // namespace wavecheck::recipe
