#include "model/tolerance.hpp"

#include <fmt/core.h>

#include "support/json_limits.hpp"
#include "support/yaml.hpp"

namespace wavecheck {

Tolerance read_tolerance(const YamlNode& node) {
  if (node.is_scalar()) {
    const std::string word = node.word();
    if (word == "exact") return Tolerance::exact();
    if (word == "default") return Tolerance::dtype_default();
  }
  if (!node.is_map()) node.fail("a tolerance is exact, default, {rtol: R, atol: A} or {ulp: N}");
  node.allow_keys({"rtol", "atol", "ulp"});
  const auto rtol = node.find("rtol");
  const auto atol = node.find("atol");
  if (const auto ulp = node.find("ulp")) {
    if (rtol || atol) node.fail("a tolerance has either ulp, or rtol and atol, not both");
    return Tolerance::within_ulp(ulp->integer(0));
  }
  if (!rtol || !atol)
    node.fail("a tolerance needs both rtol and atol; write 0 for the one that you do not want");
  return Tolerance::close(rtol->non_negative_number(), atol->non_negative_number());
}

Tolerance parse_tolerance(std::string_view text, const std::string& source) {
  try {
    return read_tolerance(YamlNode::parse(std::string(text), source));
  } catch (const InputError& error) {
    throw InputError({source}, error.cause());
  }
}

std::string to_string(const Tolerance& tolerance) {
  switch (tolerance.kind) {
    case Tolerance::Kind::Default:
      return "default";
    case Tolerance::Kind::Close:
      return fmt::format("{{rtol: {}, atol: {}}}", tolerance.rtol, tolerance.atol);
    case Tolerance::Kind::Ulp:
      return fmt::format("{{ulp: {}}}", tolerance.ulp);
    case Tolerance::Kind::Exact:
      break;
  }
  return "exact";
}

void to_json(Json& json, const Tolerance& tolerance) {
  if (tolerance.kind == Tolerance::Kind::Close) {
    json["rtol"] = tolerance.rtol;
    json["atol"] = tolerance.atol;
  } else if (tolerance.kind == Tolerance::Kind::Ulp) {
    json["ulp"] = tolerance.ulp;
  } else {
    json = to_string(tolerance);
  }
}

void from_json(const Json& json, Tolerance& tolerance) {
  if (json.is_string()) {
    tolerance = parse_tolerance(json.get<std::string>(), "tolerance");
  } else if (json.contains("ulp")) {
    tolerance = Tolerance::within_ulp(json_integer<std::uint64_t>(json.at("ulp")));
  } else {
    tolerance = Tolerance::close(json.at("rtol").get<double>(), json.at("atol").get<double>());
  }
}

}  // namespace wavecheck
