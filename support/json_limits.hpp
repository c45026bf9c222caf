// What keeps JSON and MessagePack from outside within bounds. docs/formats.md lists them.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "support/error.hpp"
#include "support/json.hpp"

namespace wavecheck {

/// A handler for sax_parse that builds the value. Copying, printing and reading MessagePack recurse, so it
/// bounds the nesting; ordered objects look keys up one by one, so it bounds those.
template <typename Value>
class BoundedJsonBuilder : public nlohmann::detail::json_sax_dom_parser<Value> {
  using Base = nlohmann::detail::json_sax_dom_parser<Value>;

 public:
  static constexpr std::size_t kDeepestNesting = 200;

  explicit BoundedJsonBuilder(Value& value, std::size_t most_keys = 20'000)
      : Base(value), most_keys_(most_keys) {}

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the parser calls these as a template
  bool start_object(std::size_t size) { return enter() && Base::start_object(size); }
  bool start_array(std::size_t size) { return enter() && Base::start_array(size); }
  bool end_object() { return leave() && Base::end_object(); }
  bool end_array() { return leave() && Base::end_array(); }
  bool key(std::string& name) {
    if (++keys_.back() > most_keys_)
      throw InputError("an object has more than " + std::to_string(most_keys_) + " keys");
    return Base::key(name);
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  std::size_t depth() const { return keys_.size(); }

 private:
  bool enter() {
    if (depth() == kDeepestNesting)
      throw InputError("nested more than " + std::to_string(kDeepestNesting) + " levels deep");
    keys_.push_back(0);
    return true;
  }
  bool leave() {
    keys_.pop_back();
    return true;
  }

  std::size_t most_keys_;
  std::vector<std::size_t> keys_;  // so far, in each open object or array
};

/// An InputError without a place unless the value is a whole number that fits, where get() would cut it
/// short.
template <typename Integer>
Integer json_integer(const Json& value) {
  if (value.is_number_unsigned()) {
    if (std::in_range<Integer>(value.get<std::uint64_t>())) return value.get<Integer>();
  } else if (value.is_number_integer()) {
    if (std::in_range<Integer>(value.get<std::int64_t>())) return value.get<Integer>();
  } else if (value.is_number_float()) {
    // Spreadsheets and pandas write 3 as 3.0.
    const auto number = value.get<double>();
    if (std::abs(number) < 0x1p53 && number == std::trunc(number))
      return json_integer<Integer>(static_cast<std::int64_t>(number));
  }
  throw InputError("expected a whole number from " + std::to_string(std::numeric_limits<Integer>::min()) +
                   " to " + std::to_string(std::numeric_limits<Integer>::max()) + ", found " +
                   dump_json(value).substr(0, 60));
}

}  // namespace wavecheck
