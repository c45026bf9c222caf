#include "triage/render/html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "model/result_folder.hpp"
#include "support/embedded_file.hpp"
#include "support/escape.hpp"
#include "support/json.hpp"
#include "triage/render/render.hpp"
#include "triage/render/wording.hpp"

namespace wavecheck {
std::span<const EmbeddedFile> report_page_files();
}

namespace wavecheck::triage {
namespace {

constexpr std::size_t kMaxRowMessageBytes = 300;

std::string_view page_file(std::string_view name) {
  const auto files = report_page_files();
  return std::ranges::find(files, name, &EmbeddedFile::name)->contents;
}

/// Rows are arrays, which halves a page of 50,000. report.js names their columns.
Json result_row(const Result& result, std::size_t log) {
  return Json::array({result.id, to_string(result.status),
                      result.failure_class ? to_string(*result.failure_class) : "", log,
                      result.approximate ? result.device + " (approximate)" : result.device,
                      std::round(result.seconds * 1e3) / 1e3, std::round(result.started * 1e3) / 1e3,
                      result.worker, shorten(printable(result.message), kMaxRowMessageBytes), result.rerun});
}

Json failure_row(const Failure& failure, std::string_view status, std::size_t log) {
  return Json::array({failure.test, status, to_string(failure.diagnosis.failure_class), log, "", nullptr, 0,
                      0, shorten(failure.diagnosis.evidence, kMaxRowMessageBytes), ""});
}

Json measurement_row(const Measurement& measurement, std::size_t result) {
  Json map;
  if (const MismatchMap& grid = measurement.map; !grid.counts.empty()) {
    map = Json::array({grid.height, grid.width, grid.rows, grid.columns, grid.counts});
  }
  // An infinite or undefined error becomes null.
  return Json::array({result, measurement.name, measurement.dtype, to_string(measurement.budget),
                      measurement.budget_used, measurement.max_abs, measurement.mismatches,
                      measurement.elements, map});
}

void add_results(Json& page, const std::vector<LogReport>& logs) {
  Json results = Json::array();
  Json measurements = Json::array();
  for (std::size_t index = 0; index < logs.size(); ++index) {
    const LogReport& log = logs[index];
    if (!log.run) {
      for (const Failure& failure : log.failures) results.push_back(failure_row(failure, "fail", index));
      for (const Failure& failure : log.retried) results.push_back(failure_row(failure, "flaky", index));
      continue;
    }
    page["logs"][index]["partition"] = log.run->header.partition;
    for (const Result& result : log.run->results) {
      for (const Measurement& measurement : result.measurements)
        measurements.push_back(measurement_row(measurement, results.size()));
      results.push_back(result_row(result, index));
    }
  }
  page["results"] = std::move(results);
  page["measurements"] = std::move(measurements);
}

Json page_data(const Triage& triage, const HtmlExtras& extras) {
  Json page = render_json(triage);
  page["verdict"] = extras.verdict;
  page["notices"] = extras.notices;
  for (const std::string& gap : gaps_of(triage)) page["notices"].push_back(gap);
  for (const FailureClassInfo& info : all_failure_classes())
    page["classes"][std::string(info.name)] = info.meaning;
  page["waivers"] = Json::array();
  for (const WaiverRow& waiver : extras.waivers) {
    page["waivers"].push_back(
        Json::array({to_string(waiver.location), waiver.action, waiver.tests, waiver.reason,
                     waiver.age_days ? Json(*waiver.age_days) : Json()}));
  }
  add_results(page, *triage.logs);
  return page;
}

}  // namespace

std::string render_html(const Triage& triage, const HtmlExtras& extras) {
  return fmt::format(fmt::runtime(page_file("report.html")), fmt::arg("title", escape_xml(extras.title)),
                     fmt::arg("style", page_file("report.css")),
                     fmt::arg("data", escape_json_for_html(dump_json(page_data(triage, extras)))),
                     fmt::arg("script", fmt::format("{}{}{}", page_file("elements.js"),
                                                    page_file("sections.js"), page_file("report.js"))));
}

}  // namespace wavecheck::triage
