#include "triage/log/job_facts.hpp"

#include <ctime>

#include "support/text.hpp"
#include "triage/rules/pattern.hpp"

namespace wavecheck::triage {
namespace {

/// A job says where it runs in its set-up, if at all.
constexpr std::int64_t kLinesOfSetup = 3000;

std::optional<double> seconds_since_epoch(const std::string& time) {
  std::tm parts{};
  if (::strptime(time.c_str(), "%Y-%m-%dT%H:%M:%S", &parts) == nullptr) return std::nullopt;
  return static_cast<double>(::timegm(&parts));
}

}  // namespace

const Arch* arch_named_in(std::string_view text) {
  static const Pattern word(R"((?:^|[^a-z0-9])(gfx[0-9a-f]{3,4}|mi\d\d[\dx]))");
  const Arch* named = nullptr;
  for (const std::string_view found : word.find_all(text)) {
    const std::string name = to_lower(found);
    const Arch* arch = find_arch(name.starts_with("mi") ? replace_all(name, "x", "0") + "x" : name);
    if (arch == nullptr) continue;
    if (named != nullptr && named != arch) return nullptr;
    named = arch;
  }
  return named;
}

void JobFacts::read(std::int64_t number, const CleanLine& line) {
  if (!line.time.empty()) {
    if (first_time_.empty()) first_time_ = line.time;
    last_time_ = line.time;
  }
  if (arch_ != nullptr || number > kLinesOfSetup) return;
  static const Pattern statement(
      R"(^\s*((runner|machine|complete job) name|name: +gfx|(detected )?gpu.arch\w*[:= ]))");
  if (statement.found_in(line.text)) arch_ = arch_named_in(line.text);
}

void JobFacts::write_to(LogReport& report) const {
  report.arch = arch_ != nullptr ? arch_ : arch_named_in(report.name.substr(report.name.rfind('/') + 1));
  report.started = seconds_since_epoch(first_time_);
  report.ended = seconds_since_epoch(last_time_);
}

}  // namespace wavecheck::triage
