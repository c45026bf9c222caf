// For the sources of model/: JSON objects that leave out what is empty.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "model/taxonomy.hpp"
#include "support/json_limits.hpp"

namespace wavecheck {

template <typename Value>
void put_field(Json& json, const char* key, const Value& value) {
  if (!value.empty()) json[key] = value;
}

template <typename Value>
void put_field(Json& json, const char* key, const std::optional<Value>& value) {
  if (value) json[key] = *value;
}

inline void put_field(Json& json, const char* key, bool value) {
  if (value) json[key] = true;
}

inline void put_field(Json& json, const char* key, std::optional<FailureClass> value) {
  if (value) json[key] = to_string(*value);
}

/// A location is two keys: `<prefix>file` and `<prefix>line`.
inline void put_location(Json& json, const std::string& prefix, const Location& location) {
  if (!location.file.empty()) json[prefix + "file"] = location.file;
  if (location.line > 0) json[prefix + "line"] = location.line;
}

template <typename Value>
void get_field(const Json& json, const char* key, Value& value) {
  const auto found = json.find(key);
  if (found == json.end() || found->is_null()) return;
  if constexpr (std::is_integral_v<Value> && !std::is_same_v<Value, bool>) {
    value = json_integer<Value>(*found);
  } else {
    found->get_to(value);
  }
}

/// A duration or a time since 1970, kept to what sums and calendars can take.
inline void get_seconds(const Json& json, const char* key, double& seconds) {
  get_field(json, key, seconds);
  seconds = std::clamp(seconds, 0.0, 1e11);
}

template <typename Value>
void get_field(const Json& json, const char* key, std::optional<Value>& value) {
  if (const auto found = json.find(key); found != json.end() && !found->is_null())
    get_field(json, key, value.emplace());
}

/// A class that a newer version added reads as `unknown`.
inline void get_field(const Json& json, const char* key, std::optional<FailureClass>& value) {
  std::string name;
  get_field(json, key, name);
  if (!name.empty()) value = find_failure_class(name).value_or(FailureClass::Unknown);
}

inline void get_location(const Json& json, const std::string& prefix, Location& location) {
  get_field(json, (prefix + "file").c_str(), location.file);
  get_field(json, (prefix + "line").c_str(), location.line);
}

}  // namespace wavecheck
