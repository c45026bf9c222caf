#include "conformance/recipe/accounting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/escape.hpp"
#include "support/text.hpp"

namespace wavecheck::recipe {
namespace {

constexpr double kThroughputSlack = 0.005;
constexpr double kLatencySlack = 0.02;
/// bench_serving shortens a random prompt by the tokenizer's special tokens.
constexpr std::int64_t kMostSpecialTokens = 2;

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::int64_t requests_listed(const RequestDetails& details) {
  return std::max(
      {std::ssize(details.errors), std::ssize(details.input_lens), std::ssize(details.output_lens)});
}

class Accounts {
 public:
  Accounts(const SpeedResult& result, const Run& run) : result_(result), run_(run) {}

  std::vector<Finding> check() {
    check_completion();
    check_errors();
    if (result_.completed == 0) return findings_;
    check_tokens("input", result_.input_tokens, result_.details.input_lens, run_.input_len,
                 result_.input_len);
    check_tokens("output", result_.output_tokens, result_.details.output_lens, run_.output_len,
                 result_.output_len);
    check_throughput();
    check_median("TTFT", result_.ttft_ms.median, result_.details.ttft_ms);
    check_median("TPOT", result_.tpot_ms.median, result_.details.tpot_ms);
    return findings_;
  }

 private:
  void check_completion() {
    const std::int64_t listed = requests_listed(result_.details);
    const auto sent = requests_sent(result_, run_);
    if (result_.completed == 0) {
      report("no request completed");
    } else if (!sent) {
      report(
          "the file does not say how many requests were sent; state `requests`, or benchmark with "
          "--output-details",
          Severity::Warning);
    } else if (*sent != result_.completed) {
      report(fmt::format("{} of {} requests completed", result_.completed, *sent));
    } else if (listed > 0 && listed != *sent) {
      report(fmt::format("the details list {} requests, not {}", listed, *sent));
    }
  }

  void check_errors() {
    const std::vector<std::string>& errors = result_.details.errors;
    const auto is_error = [](const std::string& error) { return !error.empty(); };
    if (const auto first = std::ranges::find_if(errors, is_error); first != errors.end()) {
      report(fmt::format("{} an error; the first: {}",
                         counted(std::ranges::count_if(errors, is_error), "request has", "requests have"),
                         shorten(replace_all(printable(*first), "\n", " "), 200)));
    }
  }

  void check_tokens(std::string_view side, std::int64_t total, const std::vector<std::int64_t>& lengths,
                    std::optional<int> stated, std::optional<int> configured) {
    if (!stated && !configured) return;
    const std::int64_t wanted = stated ? *stated : *configured;
    const std::int64_t each = total / result_.completed;
    const auto off = std::ranges::count_if(lengths, [&](std::int64_t length) { return length != each; });
    if (total % result_.completed == 0 && off == 0) {
      if (each == wanted) return;
      const bool special = !stated && side == "input" && each < wanted && wanted - each <= kMostSpecialTokens;
      report(fmt::format("each request has {} {} tokens, not {}", each, side, wanted),
             special ? Severity::Warning : Severity::Error);
    } else if (total % result_.completed != 0 || each != wanted) {
      report(fmt::format("{} {} tokens in all, not {} for each of {} requests", total, side, wanted,
                         result_.completed));
    } else {
      report(fmt::format("{} not exactly {} {} tokens", counted(off, "request has", "requests have"), wanted,
                         side));
    }
  }

  void check_throughput() {
    const double implied =
        static_cast<double>(result_.input_tokens + result_.output_tokens) / result_.seconds;
    if (std::abs(implied - result_.total_throughput) <= kThroughputSlack * result_.total_throughput) return;
    findings_.push_back(
        {"claim-mismatch", Severity::Error,
         fmt::format("total_throughput is {:.4f}, but the tokens and the duration give {:.4f}",
                     result_.total_throughput, implied),
         result_.location});
  }

  void check_median(std::string_view name, double reported, const std::vector<double>& values) {
    if (std::ssize(values) != result_.completed) return;
    const double median = median_of(values);
    if (std::abs(median - reported) <= kLatencySlack * reported) return;
    findings_.push_back({"claim-mismatch", Severity::Warning,
                         fmt::format("the median {} is {:.4f} ms, but the requests' own times give {:.4f}",
                                     name, reported, median),
                         result_.location});
  }

  void report(std::string message, Severity severity = Severity::Error) {
    findings_.push_back({"request-accounting", severity, std::move(message), result_.location});
  }

  const SpeedResult& result_;
  const Run& run_;
  std::vector<Finding> findings_;
};

}  // namespace

std::optional<std::int64_t> requests_sent(const SpeedResult& result, const Run& run) {
  if (run.requests) return *run.requests;
  const std::int64_t listed = requests_listed(result.details);
  return listed > 0 ? std::optional(listed) : std::nullopt;
}

bool has_workload(const SpeedResult& result, const Run& run) {
  const auto agree = [](std::optional<int> a, std::optional<int> b) { return !a || !b || a == b; };
  return result.concurrency == run.concurrency && agree(result.input_len, run.input_len) &&
         agree(result.output_len, run.output_len);
}

std::vector<Finding> check_accounting(const SpeedResult& result, const Run& run) {
  return Accounts(result, run).check();
}

}  // namespace wavecheck::recipe
