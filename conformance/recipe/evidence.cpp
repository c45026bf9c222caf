#include "conformance/recipe/evidence.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "support/escape.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace wavecheck::recipe {
namespace {

/// Python writes Infinity and NaN bare, which JSON forbids. They become null.
std::string without_bare_constants(std::string_view text) {
  std::string strict;
  strict.reserve(text.size());
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    const std::size_t constant = in_string                       ? 0
                                 : rest.starts_with("-Infinity") ? 9
                                 : rest.starts_with("Infinity")  ? 8
                                 : rest.starts_with("NaN")       ? 3
                                                                 : 0;
    if (constant > 0) {
      strict += "null";
      i += constant - 1;
    } else if (in_string && text[i] == '\\') {
      strict += text.substr(i++, 2);
    } else {
      in_string = in_string != (text[i] == '"');
      strict += text[i];
    }
  }
  return strict;
}

/// One JSON object of a result file.
class Record {
 public:
  Record(Json json, Location location) : json_(std::move(json)), location_(std::move(location)) {
    if (!json_.is_object()) fail("expected a JSON object");
  }

  const Location& location() const { return location_; }
  [[noreturn]] void fail(const std::string& cause) const { throw InputError(location_, cause); }

  /// `path` is a field's name, with slashes between nested ones. Null if it is absent.
  const Json& at(const std::string& path) const {
    static const Json absent;
    const Json::json_pointer pointer("/" + path);
    return json_.contains(pointer) ? json_.at(pointer) : absent;
  }

  std::optional<double> optional_number(const std::string& path) const {
    return at(path).is_null() ? std::nullopt : std::optional(number(path));
  }

  double number(const std::string& path) const {
    if (!json_.contains(Json::json_pointer("/" + path))) fail(fmt::format("the field '{}' is missing", path));
    if (!at(path).is_number() || at(path).get<double>() < 0)
      fail(fmt::format("the field '{}' must be a finite number that is not negative", path));
    return at(path).get<double>();
  }

  std::int64_t count(const std::string& path) const {
    const double value = number(path);
    if (value != std::floor(value) || value > 1e15)
      fail(fmt::format("the field '{}' must be a whole number", path));
    return static_cast<std::int64_t>(value);
  }

  std::optional<int> optional_count(const std::string& path) const {
    return at(path).is_null()
               ? std::nullopt
               : std::optional(static_cast<int>(std::min<std::int64_t>(count(path), INT32_MAX)));
  }

  std::string text(const std::string& path) const {
    return at(path).is_string() ? at(path).get<std::string>() : std::string();
  }

  template <typename Item>
  std::vector<Item> list(const std::string& path) const {
    try {
      return at(path).is_null() ? std::vector<Item>{} : at(path).get<std::vector<Item>>();
    } catch (const Json::exception&) {
      fail(fmt::format("the field '{}' is not a list of what bench_serving puts there", path));
    }
  }

 private:
  Json json_;
  Location location_;
};

std::string read_result_text(const fs::path& path) {
  std::string text = read_text(path, kLargestFile);
  if (trim(text).empty()) throw InputError({path.string()}, "the result file is empty");
  return text;
}

/// One object over many lines, or one on each line.
std::vector<Record> records_in(const fs::path& path, const std::string& text) {
  const std::vector<std::string_view> lines = split_lines(text);
  const bool indented = trim(text).starts_with("{\n");
  std::vector<Record> records;
  for (std::size_t i = 0; i < (indented ? 1 : lines.size()); ++i) {
    if (!indented && trim(lines[i]).empty()) continue;
    const Location location{path.string(), static_cast<int>(i) + 1};
    Json json;
    try {
      json = parse_json(without_bare_constants(indented ? text : lines[i]), location);
    } catch (const InputError& error) {
      throw InputError(error.location(), "the result is cut short or damaged: " + error.cause());
    }
    records.emplace_back(std::move(json), location);
  }
  return records;
}

Latency latency_of(const Record& record, const std::string& name) {
  return {record.number("median_" + name), record.optional_number("mean_" + name),
          record.optional_number("std_" + name)};
}

RequestDetails details_of(const Record& record) {
  RequestDetails details{record.list<std::int64_t>("input_lens"), record.list<std::int64_t>("output_lens")};
  for (const Json& error : record.list<Json>("errors")) {
    details.errors.push_back(error.is_string() ? error.get<std::string>()
                             : error.is_null() ? ""
                                               : dump_json(error));
  }
  for (const double seconds : record.list<double>("ttfts")) details.ttft_ms.push_back(seconds * 1000);
  const auto gaps = record.list<std::vector<double>>("itls");
  for (std::size_t i = 0; i < std::min(gaps.size(), details.output_lens.size()); ++i) {
    // A chunk may hold several tokens; only a complete list adds up to the decode time.
    if (gaps[i].empty() || std::ssize(gaps[i]) != details.output_lens[i] - 1) continue;
    double seconds = 0;
    for (const double gap : gaps[i]) seconds += gap;
    details.tpot_ms.push_back(seconds * 1000 / static_cast<double>(gaps[i].size()));
  }
  return details;
}

std::vector<Flag> server_settings_of(const Record& record) {
  std::vector<Flag> settings;
  if (!record.at("server_info").is_object()) return settings;
  for (const auto& item : record.at("server_info").items()) {
    const Json& value = item.value();
    if (value.is_null() || value.is_structured()) continue;
    settings.push_back({"--" + replace_all(item.key(), "_", "-"),
                        value.is_string() ? value.get<std::string>() : dump_json(value), record.location()});
  }
  return settings;
}

SpeedResult speed_result_of(const Record& record) {
  SpeedResult result{record.location(), record.text("tag"), record.optional_count("max_concurrency")};
  const std::string dataset = record.text("dataset_name");
  if ((dataset.empty() || dataset.starts_with("random")) &&
      record.optional_number("random_range_ratio").value_or(1) == 1) {
    result.input_len = record.optional_count("random_input_len");
    result.output_len = record.optional_count("random_output_len");
  }
  result.server = server_settings_of(record);
  result.completed = record.count("completed");
  result.input_tokens = record.count("total_input_tokens");
  result.output_tokens = record.count("total_output_tokens");
  result.seconds = record.number("duration");
  result.total_throughput = record.number("total_throughput");
  result.ttft_ms = latency_of(record, "ttft_ms");
  result.tpot_ms = latency_of(record, "tpot_ms");
  result.details = details_of(record);
  return result;
}

AccuracyResult accuracy_result_of(const Record& record) {
  if (const std::string task = record.text("task"); !task.empty() && !task.starts_with("gsm8k")) {
    record.fail(fmt::format("this is a result of '{}', not of GSM8K", task));
  }
  for (const std::string field : {"score", "accuracy", "aggregate/score"}) {
    if (record.at(field).is_null()) continue;
    const double score = record.number(field);
    if (score > 1) record.fail(fmt::format("the field '{}' must be a fraction from 0 to 1", field));
    const bool rounded = field == "accuracy" && std::abs(score * 1000 - std::round(score * 1000)) < 1e-9;
    return {record.location(), score, rounded, record.optional_count("num_requests")};
  }
  record.fail("the field 'score', 'accuracy' or 'aggregate.score' is missing or not a finite number");
}

/// few_shot_gsm8k only prints its result.
std::vector<AccuracyResult> printed_accuracies(const fs::path& path, const std::string& text) {
  // A progress bar or a logger's prefix may come first, but not a word ("Baseline Accuracy") or a quote.
  static const RE2 printed(R"((?:^|[^a-z"' ]) *(?:Accuracy|Score): +(\S*))");
  std::vector<AccuracyResult> results;
  int number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    if (!contains(line, "Accuracy:") && !contains(line, "Score:")) continue;
    const std::string plain = printable(line);
    re2::StringPiece rest(plain);
    for (std::string digits; RE2::FindAndConsume(&rest, printed, &digits);) {
      const auto score = parse_number(digits);
      if (!score || !(*score >= 0 && *score <= 1) || digits.size() < 5) {
        throw InputError({path.string(), number},
                         "expected a fraction with three decimals; is the output cut short?");
      }
      results.push_back({{path.string(), number}, *score, digits.size() == 5});
    }
  }
  if (results.empty())
    throw InputError({path.string()}, "neither JSON nor output with an 'Accuracy:' or 'Score:' line");
  return results;
}

}  // namespace

std::vector<SpeedResult> read_speed_results(const fs::path& path) {
  std::vector<SpeedResult> results;
  for (const Record& record : records_in(path, read_result_text(path)))
    results.push_back(speed_result_of(record));
  return results;
}

std::vector<AccuracyResult> read_accuracy_results(const fs::path& path) {
  const std::string text = read_result_text(path);
  if (!trim(text).starts_with('{')) return printed_accuracies(path, text);
  std::vector<AccuracyResult> results;
  for (const Record& record : records_in(path, text)) results.push_back(accuracy_result_of(record));
  return results;
}

bool holds_speed_results(const fs::path& path) {
  return contains(read_result_text(path), "\"total_input_tokens\"");
}

}  // namespace wavecheck::recipe
