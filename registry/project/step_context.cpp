#include "registry/project/step_context.hpp"

#include <algorithm>
#include <cctype>

#include "support/text.hpp"

namespace wavecheck::lint {
namespace {

constexpr double kDefaultJobMinutes = 360;

/// A number, or the largest that `${{ condition && 75 || 60 }}` can give. 0 if unknown.
double minutes_of(const YamlNode& limit) {
  const std::string text = limit.is_scalar() ? limit.text() : "";
  double most = 0;
  for (const std::string_view word : split(text, ' ')) most = std::max(most, parse_number(word).value_or(0));
  return most;
}

}  // namespace

std::optional<YamlNode> child_of(const std::optional<YamlNode>& map, std::string_view key) {
  return map && map->is_map() ? map->find(key) : std::nullopt;
}

Words StepContext::values(const std::string& word, int depth) const {
  const std::size_t start = word.find('$');
  if (start == std::string::npos) return {word};
  const std::size_t first = word.find_first_not_of("${", start);
  if (first == std::string::npos || depth > 4) return {};
  const auto is_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const bool braced = word[start + 1] == '{';
  const std::size_t last = braced
                               ? std::min(word.find('}', first), word.size())
                               : std::find_if_not(word.begin() + first, word.end(), is_name) - word.begin();
  const std::string rest = word.substr(std::min(word.find_first_not_of('}', last), word.size()));
  Words expanded;
  for (const std::string& value : lookup(word.substr(first, last - first))) {
    const Words inner = values(word.substr(0, start) + replace_all(value, " ", "") + rest, depth + 1);
    if (inner.empty()) return {};
    expanded.insert(expanded.end(), inner.begin(), inner.end());
  }
  return expanded;
}

Words StepContext::lookup(std::string_view name) const {
  if (name.starts_with("matrix.")) return matrix_values(name.substr(name.find('.') + 1));
  if (name.starts_with("env.")) name.remove_prefix(name.find('.') + 1);
  for (const auto* holder : {&step, &job, &workflow}) {
    if (const auto value = child_of(child_of(*holder, "env"), to_lower(name)); value && value->is_scalar())
      return {value->text()};
  }
  return {};
}

Words StepContext::matrix_values(std::string_view path) const {
  const auto matrix = child_of(child_of(job, "strategy"), "matrix");
  const std::string key = to_lower(path.substr(0, path.find('.')));
  std::vector<YamlNode> items;
  if (const auto axis = child_of(matrix, key)) items = axis->one_or_many();
  if (const auto include = child_of(matrix, "include")) {
    for (const YamlNode& row : include->one_or_many()) {
      if (const auto value = child_of(row, key)) items.push_back(*value);
    }
  }
  Words found;
  for (const YamlNode& item : items) {
    const auto value =
        key.size() < path.size() ? child_of(item, to_lower(path.substr(key.size() + 1))) : item;
    if (value && value->is_scalar()) found.push_back(value->text());
  }
  return found;
}

double StepContext::limit_minutes() const {
  if (!job) return 0;
  const auto of_job = child_of(job, "timeout-minutes");
  const auto of_step = child_of(step, "timeout-minutes");
  const double job_minutes = of_job ? minutes_of(*of_job) : kDefaultJobMinutes;
  // Self-hosted runners often go beyond the default, so only a written job limit caps the step's.
  if (!of_step) return job_minutes;
  return of_job && job_minutes > 0 ? std::min(job_minutes, minutes_of(*of_step)) : minutes_of(*of_step);
}

}  // namespace wavecheck::lint
