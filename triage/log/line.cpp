#include "triage/log/line.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/escape.hpp"
#include "support/text.hpp"

// Every line of a log passes through here, so the prefixes are read by hand rather than by patterns.
namespace wavecheck::triage {
namespace {

constexpr std::size_t kMaxPrefixBytes = 96;
constexpr std::size_t kAbsent = std::string_view::npos;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

/// Whether all is printable ASCII without a caret. It looks at eight bytes at a time.
bool is_plain(std::string_view text) {
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  if (text.size() < 8) return false;
  std::uint64_t odd = 0;
  for (std::size_t i = 0; i < text.size(); i += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + std::min(i, text.size() - 8), 8);
    odd |= word | (word + kEachByte) | (word - kEachByte * ' ') | ((word ^ (kEachByte * '^')) - kEachByte);
  }
  return (odd & (kEachByte * 0x80)) == 0;
}

Level level_named(std::string_view word) {
  if (word.size() < 4 || word.size() > 8) return Level::Unstated;
  constexpr std::array<std::string_view, 5> kChatter{"INFO", "WARNING", "DEBUG", "WARN", "TRACE"};
  constexpr std::array<std::string_view, 3> kErrors{"ERROR", "CRITICAL", "FATAL"};
  if (std::ranges::find(kChatter, word) != kChatter.end()) return Level::Chatter;
  return std::ranges::find(kErrors, word) != kErrors.end() ? Level::Error : Level::Unstated;
}

Level level_of_initial(char c) {
  if (c == 'I' || c == 'W') return Level::Chatter;
  return c == 'E' || c == 'F' ? Level::Error : Level::Unstated;
}

void drop(CleanLine& line, std::size_t size) {
  line.text.remove_prefix(size);
  if (line.text.starts_with(' ')) line.text.remove_prefix(1);
}

void add_to_stream(CleanLine& line, std::string_view name) {
  for (const char c : name) line.stream = line.stream * 31 + static_cast<unsigned char>(c);
}

/// "2026-06-18T03:10:00.1Z", "03-17", "20:39:00,123", and the "3: " of CTest, srun and mpirun.
bool strip_digits(CleanLine& line) {
  const std::string_view text = line.text;
  std::size_t size = 0;
  int colons = 0;
  int dashes = 0;
  for (; size < text.size(); ++size) {
    const char c = text[size];
    if (is_digit(c)) continue;
    if (c == ':') {
      ++colons;
    } else if (c == '-' || c == '/') {
      ++dashes;
    } else if (c != '.' && c != 'T' && c != 'Z' && c != ',' && c != '+') {
      break;
    }
  }
  if (size < text.size() && text[size] != ' ') return false;
  const bool before_time =
      dashes > 0 && text.size() > size + 6 && text[size + 3] == ':' && text[size + 6] == ':';
  const bool rank = colons == 1 && dashes == 0 && size <= 6 && text[size - 1] == ':';
  if (!rank && !before_time && (colons < 2 || size < 8)) return false;
  if (rank) add_to_stream(line, text.substr(0, size));
  if (line.time.empty() && size >= 19 && text[10] == 'T') line.time = text.substr(0, 19);
  drop(line, size);
  return true;
}

/// "[2026-08-06 02:49:32 DP0 TP1]", "[rank3]:", "[core.py:519]", "[E816 01:09:38 Group.cpp:621]", "[INFO]".
bool strip_brackets(CleanLine& line) {
  const std::size_t end = line.text.substr(0, kMaxPrefixBytes).find(']');
  if (end == kAbsent || end < 2) return false;
  const std::string_view inside = line.text.substr(1, end - 1);
  const Level named = level_named(inside);
  // aiter prints a comparison's whole verdict in brackets: "[checkAllclose atol=0.01 rtol=0.01 failed!]".
  const bool is_message = contains(inside, ", ") || contains(inside, "tol=");
  if (named == Level::Unstated && (std::ranges::none_of(inside, is_digit) || is_message)) return false;
  if (named != Level::Unstated) line.level = named;
  if (inside.size() > 8 && (is_digit(inside[1]) || inside[1] == ' ') && is_letter(inside[0])) {
    line.level = level_of_initial(inside[0]);
  }
  if (line.time.empty() && inside.size() >= 19 && inside[10] == 'T') line.time = inside.substr(0, 19);
  for (std::size_t begin = 0; begin < inside.size();) {
    const std::string_view word = inside.substr(begin, inside.find(' ', begin) - begin);
    begin += word.size() + 1;
    if (word.empty() || !is_letter(word.front())) continue;
    if (is_digit(word.back()) && !contains(word, ":")) add_to_stream(line, word);
    if (const Level level = level_named(word); level != Level::Unstated) line.level = level;
  }
  drop(line, end + (line.text.substr(end + 1).starts_with(':') ? 2 : 1));
  return true;
}

/// "(Worker_TP0 pid=2914)", as vLLM and Ray write.
bool strip_process(CleanLine& line) {
  const std::size_t end = line.text.substr(0, kMaxPrefixBytes).find(')');
  if (end == kAbsent || !contains(line.text.substr(0, end), "pid=")) return false;
  add_to_stream(line, line.text.substr(0, end));
  drop(line, end + 1);
  return true;
}

/// "W0816 01:45:41.68 1406 api.py:858]" and "E tensorflow/driver.cc:600]".
bool strip_glog(CleanLine& line) {
  const std::string_view head = line.text.substr(0, 2 * kMaxPrefixBytes);
  if (head.size() < 8 || !(is_digit(head[1]) || (head[1] == ' ' && is_letter(head[2])))) return false;
  const std::size_t end = head.find("] ");
  if (end == kAbsent || level_of_initial(head[0]) == Level::Unstated) return false;
  const std::size_t colon = head.rfind(':', end);
  if (colon == kAbsent || !parse_integer(head.substr(colon + 1, end - colon - 1))) return false;
  line.level = level_of_initial(head[0]);
  drop(line, end + 1);
  return true;
}

/// The word stays unless a logger's other fields follow: "ERROR: test_x" and "ERROR a.py" name failures.
bool strip_level(CleanLine& line) {
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  const std::size_t size = std::ranges::find_if_not(line.text, is_upper) - line.text.begin();
  if (size == 1) return strip_glog(line);
  const Level level = level_named(line.text.substr(0, size));
  if (level == Level::Unstated) return false;
  line.level = level;
  const std::string_view rest = line.text.substr(size);
  if (rest.size() < 3 || rest[0] != ' ' || !(is_digit(rest[1]) || rest[1] == '[') || rest.ends_with("%]"))
    return false;
  drop(line, size);
  return true;
}

bool strip_prefix(CleanLine& line) {
  const char first = line.text.front();
  if (is_digit(first)) return strip_digits(line);
  if (first == '[') return strip_brackets(line);
  if (first == '(') return strip_process(line);
  return first >= 'C' && first <= 'W' && strip_level(line);
}

/// `gh run view --log` puts the job and the step before the timestamp.
std::string_view without_job_columns(std::string_view text) {
  const std::size_t step = text.find('\t');
  const std::size_t time = step == kAbsent ? kAbsent : text.find("\t20", step + 1);
  return time != kAbsent && text.size() > time + 20 && text[time + 11] == 'T' ? text.substr(time + 1) : text;
}

/// A message can start right behind a bar, which ends in no line break.
std::string_view without_progress_bar(std::string_view text) {
  if (!contains(text, "|")) return text;
  for (const std::string_view rate : {"it/s", "s/it", "B/s"}) {
    const std::size_t found = text.rfind(rate);
    const std::size_t end = found == kAbsent ? kAbsent : text.find(']', found);
    if (end != kAbsent && text.find('%') < found) return text.substr(end + 1);
  }
  return text;
}

void strip_prefixes(CleanLine& line) {
  while (!line.text.empty() && strip_prefix(line)) continue;
}

}  // namespace

CleanLine LineCleaner::clean(std::string_view raw) {
  CleanLine line{is_plain(raw) ? raw : without_job_columns(without_noise(raw))};
  strip_prefixes(line);
  if (const std::string_view rest = without_progress_bar(line.text); rest.size() != line.text.size()) {
    line = {rest, line.stream, Level::Unstated, line.time};
    strip_prefixes(line);
  }
  while (line.text.ends_with(' ') || line.text.ends_with('\t')) line.text.remove_suffix(1);
  return line;
}

std::string_view LineCleaner::without_noise(std::string_view raw) {
  scratch_.clear();
  while (!raw.empty()) {
    const auto is_ordinary = [](char c) { return (c >= ' ' && c <= '~' && c != '^') || c == '\t'; };
    const std::size_t run = std::ranges::find_if_not(raw, is_ordinary) - raw.begin();
    scratch_.append(raw.substr(0, run));
    raw.remove_prefix(run);
    if (raw.empty()) break;
    std::size_t size = 1;
    if (raw.starts_with("^[[")) {  // an escape as `gh` and `cat -v` spell it
      size = 1 + std::max<std::size_t>(1, terminal_escape_size("\x1b" + std::string(raw.substr(2, 32))));
    } else if (raw.front() == '\x1b') {
      size = std::max<std::size_t>(1, terminal_escape_size(raw));
    } else if (raw.starts_with("\xEF\xBB\xBF") || raw.starts_with("\xEF\xBF\xBD")) {
      size = 3;
    } else if (const std::size_t whole = utf8_character_size(raw); whole > 1 || raw.front() == '^') {
      size = whole;
      scratch_.append(raw.substr(0, size));
    }
    raw.remove_prefix(size);
  }
  return scratch_;
}

}  // namespace wavecheck::triage
