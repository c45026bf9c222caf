#include "model/result.hpp"

#include <array>
#include <cmath>

#include "model/json_fields.hpp"
#include "support/text.hpp"

namespace wavecheck {
namespace {

constexpr std::array<std::string_view, 10> kStatusNames = {"pass", "fail",  "crash", "timeout", "error",
                                                           "skip", "xfail", "xpass", "flaky",   "not-run"};

Status require_status(const std::string& name) {
  if (const auto status = find_status(name)) return *status;
  throw InputError("unknown status '" + name + "'" +
                   suggest(name, {kStatusNames.begin(), kStatusNames.end()}));
}

double to_microseconds(double seconds) { return std::round(seconds * 1e6) / 1e6; }

}  // namespace

std::span<const Status> all_statuses() {
  using enum Status;
  static constexpr Status kStatuses[] = {Pass, Fail,  Crash, Timeout, Error,
                                         Skip, Xfail, Xpass, Flaky,   NotRun};
  return kStatuses;
}

std::string_view to_string(Status status) { return kStatusNames.at(static_cast<std::size_t>(status)); }

std::optional<Status> find_status(std::string_view name) {
  for (const Status status : all_statuses()) {
    if (equals_ignoring_case(trim(name), to_string(status))) return status;
  }
  return std::nullopt;
}

bool is_failure(Status status) {
  return status == Status::Fail || status == Status::Crash || status == Status::Timeout;
}

bool fails_run(Status status) { return is_failure(status) || status == Status::Xpass; }

bool was_executed(Status status) {
  return status != Status::Skip && status != Status::Error && status != Status::NotRun;
}

void to_json(Json& json, const Result& result) {
  json = Json::object();
  json["type"] = "result";
  json["id"] = result.id;
  json["status"] = to_string(result.status);
  json["seconds"] = to_microseconds(result.seconds);
  put_field(json, "class", result.failure_class);
  put_field(json, "message", result.message);
  put_location(json, "", result.location);
  put_field(json, "parent", result.parent);
  json["device"] = result.device;
  put_field(json, "arch", result.arch);
  put_field(json, "approximate", result.approximate);
  put_field(json, "findings", result.findings);
  put_field(json, "measurements", result.measurements);
  put_location(json, "rule_", result.rule);
  put_location(json, "tolerance_rule_", result.tolerance_rule);
  if (result.probe) json["probe"] = to_string(*result.probe);
  if (result.attempts != 1) json["attempts"] = result.attempts;
  put_field(json, "replaces_earlier", result.replaces_earlier);
  put_field(json, "rerun", result.rerun);
  json["started"] = to_microseconds(result.started);
  json["partition"] = result.partition;
  json["worker"] = result.worker;
  put_field(json, "output", result.output);
}

void from_json(const Json& json, Result& result) {
  json.at("id").get_to(result.id);
  if (result.id.empty()) throw InputError("the result's id is empty");
  result.status = require_status(json.at("status").get<std::string>());
  get_seconds(json, "seconds", result.seconds);
  get_field(json, "class", result.failure_class);
  get_field(json, "message", result.message);
  get_location(json, "", result.location);
  get_field(json, "parent", result.parent);
  get_field(json, "device", result.device);
  get_field(json, "arch", result.arch);
  get_field(json, "approximate", result.approximate);
  get_field(json, "findings", result.findings);
  get_field(json, "measurements", result.measurements);
  get_location(json, "rule_", result.rule);
  get_location(json, "tolerance_rule_", result.tolerance_rule);
  if (json.contains("probe")) result.probe = require_status(json.at("probe").get<std::string>());
  get_field(json, "attempts", result.attempts);
  get_field(json, "replaces_earlier", result.replaces_earlier);
  get_field(json, "rerun", result.rerun);
  get_seconds(json, "started", result.started);
  get_field(json, "partition", result.partition);
  get_field(json, "worker", result.worker);
  get_field(json, "output", result.output);
}

}  // namespace wavecheck
