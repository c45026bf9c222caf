#include "model/measurement.hpp"

#include <cmath>

#include "model/json_fields.hpp"

namespace wavecheck {
namespace {

/// JSON has no infinity, so it is written as null.
double error_field(const Json& json, const char* key) {
  const auto found = json.find(key);
  if (found == json.end()) return 0;
  return found->is_null() ? HUGE_VAL : found->get<double>();
}

MismatchMap read_mismatch_map(const Json& json) {
  const auto size = [&](const char* key) { return json_integer<std::uint64_t>(json.at(key)); };
  MismatchMap map{size("height"), size("width"), size("rows"), size("columns")};
  for (const Json& count : json.at("counts")) map.counts.push_back(json_integer<std::uint64_t>(count));
  if (std::max(map.rows, map.columns) > map.counts.size() || map.rows * map.columns != map.counts.size())
    throw InputError("a map of mismatches needs a count for each of its cells");
  return map;
}

}  // namespace

void to_json(Json& json, const Measurement& measurement) {
  json = Json::object();
  json["name"] = measurement.name;
  put_field(json, "dtype", measurement.dtype);
  put_location(json, "", measurement.location);
  json["budget"] = measurement.budget;
  json["max_abs"] = measurement.max_abs;
  json["max_rel"] = measurement.max_rel;
  put_field(json, "max_ulp", measurement.max_ulp);
  json["budget_used"] = measurement.budget_used;
  json["atol_needed"] = measurement.atol_needed;
  put_field(json, "zeros_pass", measurement.zeros_pass);
  put_field(json, "doubled_pass", measurement.doubled_pass);
  put_field(json, "own_budget_passes", measurement.own_budget_passes);
  json["elements"] = measurement.elements;
  json["mismatches"] = measurement.mismatches;
  if (const MismatchMap& map = measurement.map; !map.counts.empty()) {
    json["map"] = {{"height", map.height},
                   {"width", map.width},
                   {"rows", map.rows},
                   {"columns", map.columns},
                   {"counts", map.counts}};
  }
}

void from_json(const Json& json, Measurement& measurement) {
  get_field(json, "name", measurement.name);
  get_field(json, "dtype", measurement.dtype);
  get_location(json, "", measurement.location);
  get_field(json, "budget", measurement.budget);
  measurement.max_abs = error_field(json, "max_abs");
  measurement.max_rel = error_field(json, "max_rel");
  get_field(json, "max_ulp", measurement.max_ulp);
  measurement.budget_used = error_field(json, "budget_used");
  measurement.atol_needed = error_field(json, "atol_needed");
  get_field(json, "zeros_pass", measurement.zeros_pass);
  get_field(json, "doubled_pass", measurement.doubled_pass);
  get_field(json, "own_budget_passes", measurement.own_budget_passes);
  get_field(json, "elements", measurement.elements);
  get_field(json, "mismatches", measurement.mismatches);
  if (const auto map = json.find("map"); map != json.end()) measurement.map = read_mismatch_map(*map);
}

}  // namespace wavecheck
