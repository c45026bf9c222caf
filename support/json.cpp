#include "support/json.hpp"

#include <algorithm>

#include "support/json_limits.hpp"

namespace wavecheck {

Json parse_json(std::string_view text, const Location& start) {
  const auto cause = [](std::string_view what, std::string_view prefix_end) {
    return "invalid JSON: " + std::string(what.substr(what.find(prefix_end) + prefix_end.size(), 200));
  };
  try {
    Json value;
    BoundedJsonBuilder builder(value);
    Json::sax_parse(text, &builder);
    return value;
  } catch (const InputError& error) {
    throw InputError(start, "invalid JSON: " + error.cause());
  } catch (const Json::parse_error& error) {
    const auto lines_before = std::ranges::count(text.substr(0, error.byte > 0 ? error.byte - 1 : 0), '\n');
    throw InputError({start.file, std::max(start.line, 1) + static_cast<int>(lines_before)},
                     cause(error.what(), ": "));
  } catch (const Json::exception& error) {
    throw InputError(start, cause(error.what(), "] "));
  }
}

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace wavecheck
