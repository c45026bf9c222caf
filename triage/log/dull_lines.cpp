#include "triage/log/dull_lines.hpp"

#include <cstring>
#include <functional>

namespace wavecheck::triage {
namespace {

/// A shorter log does not repay compiling the patterns a second time.
constexpr std::int64_t kLinesBeforeRemembering = 20'000;
constexpr std::size_t kSlotCount = 4096;

/// Makes each digit '0', eight bytes at a time. The size must be a multiple of eight.
void zero_digits(std::string& text) {
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  for (std::size_t i = 0; i < text.size(); i += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + i, 8);
    const std::uint64_t value = word ^ (kEachByte * '0');
    const std::uint64_t ten_or_more = ((value & (kEachByte * 0x7F)) + kEachByte * 0x76) | value;
    const std::uint64_t digits = (~ten_or_more >> 7) & kEachByte;
    word &= ~(digits * 0x0F);
    std::memcpy(text.data() + i, &word, 8);
  }
}

}  // namespace

bool DullLines::has(std::string_view line) {
  if (++lines_ < kLinesBeforeRemembering) return false;
  slots_.resize(kSlotCount);
  zeroed_ = line;
  zeroed_.resize((line.size() + 7) / 8 * 8);
  zero_digits(zeroed_);
  const std::string_view shape(zeroed_.data(), line.size());
  const std::uint64_t hash = std::hash<std::string_view>{}(shape);
  Slot& slot = slots_[hash % kSlotCount];
  if (slot.hash != hash) {
    slot = {hash};
  } else if (slot.known == Known::SeenOnce) {
    slot.known = rules_.may_match_with_any_digits(shape) ? Known::NotDull : Known::Dull;
  }
  return slot.known == Known::Dull;
}

}  // namespace wavecheck::triage
