#include "model/case_report.hpp"

#include <fcntl.h>

#include <cerrno>

#include "model/json_fields.hpp"
#include "support/descriptor.hpp"
#include "support/environment.hpp"
#include "support/files.hpp"

namespace wavecheck {

void send_case_report(const CaseReport& report) {
  const auto file = environment_variable(kCaseReportsVariable);
  if (!file || file->empty()) return;
  const Descriptor descriptor(open(file->c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  if (!descriptor.is_open() || !write_all(descriptor.get(), dump_json(report) + "\n")) {
    throw InputError({*file}, "cannot write: " + errno_text(errno));
  }
}

void apply_case_report(const CaseReport& report, Result& result) {
  if (!report.device.empty()) result.device = report.device;
  if (!report.arch.empty()) result.arch = report.arch;
  result.approximate = result.approximate || report.approximate;
  result.findings.insert(result.findings.end(), report.findings.begin(), report.findings.end());
  result.measurements.insert(result.measurements.end(), report.measurements.begin(),
                             report.measurements.end());

  const Finding* error = leading_error(report.findings);
  const bool ended_in_order = result.status != Status::Crash && result.status != Status::Timeout;
  if (report.cannot_judge && ended_in_order) {
    result.status = Status::Error;
  } else if (error != nullptr && (result.status == Status::Pass || result.status == Status::Skip)) {
    result.status = Status::Fail;
  }
  if (result.status == Status::Pass || !ended_in_order || result.failure_class) return;

  result.failure_class = report.failure_class;
  if (!report.message.empty()) result.message = report.message;
  if (error == nullptr) return;
  if (!result.failure_class) result.failure_class = class_of(*error);
  if (report.message.empty()) result.message = error->message.substr(0, error->message.find('\n'));
}

void to_json(Json& json, const CaseReport& report) {
  json = Json::object();
  json["name"] = report.name;
  put_field(json, "device", report.device);
  put_field(json, "arch", report.arch);
  put_field(json, "approximate", report.approximate);
  put_field(json, "cannot_judge", report.cannot_judge);
  put_field(json, "class", report.failure_class);
  put_field(json, "message", report.message);
  put_field(json, "findings", report.findings);
  put_field(json, "measurements", report.measurements);
}

void from_json(const Json& json, CaseReport& report) {
  json.at("name").get_to(report.name);
  get_field(json, "device", report.device);
  get_field(json, "arch", report.arch);
  get_field(json, "approximate", report.approximate);
  get_field(json, "cannot_judge", report.cannot_judge);
  get_field(json, "class", report.failure_class);
  get_field(json, "message", report.message);
  get_field(json, "findings", report.findings);
  get_field(json, "measurements", report.measurements);
}

}  // namespace wavecheck
