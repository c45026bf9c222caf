#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace wavecheck::emulator {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

constexpr unsigned kLanes = 64;

using LaneMask = u64;
constexpr LaneMask kAllLanes = ~LaneMask{0};

/// One dword for each lane of a wave. A wider value takes consecutive registers, low dword first.
struct alignas(64) Register : std::array<u32, kLanes> {};

using Addresses = std::array<u64, kLanes>;

constexpr bool has_lane(LaneMask mask, unsigned lane) { return (mask >> lane & 1) != 0; }
constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }
constexpr unsigned first_lane(LaneMask mask) { return std::countr_zero(mask); }

template <typename Action>
[[gnu::always_inline]] inline void for_each_lane(LaneMask mask, Action action) {
  if (mask == kAllLanes) {
    for (unsigned lane = 0; lane < kLanes; ++lane) action(lane);
    return;
  }
  for (; mask != 0; mask &= mask - 1) action(first_lane(mask));
}

/// A mask of the low `width` bits, from 0 to 64.
constexpr u64 low_bits(unsigned width) { return width >= 64 ? ~u64{0} : (u64{1} << width) - 1; }
constexpr u32 bits_at(u64 value, unsigned offset, unsigned width) {
  return value >> offset & low_bits(width);
}
/// The low `width` bits as a signed number; 0 for a width of 0.
constexpr i64 sign_extended(u64 value, unsigned width) {
  return width == 0 ? 0 : static_cast<i64>(value << (64 - width)) >> (64 - width);
}
constexpr u64 join_dwords(u32 low, u32 high) { return u64{high} << 32 | low; }

/// Element `index` of the `width`-bit elements that one lane holds, packed from the low bits up.
inline u32 packed_element(const Register* registers, unsigned lane, unsigned index, unsigned width) {
  const unsigned dword = index * width / 32;
  const unsigned offset = index * width % 32;
  const u32 high = offset + width > 32 ? registers[dword + 1][lane] : 0;
  return bits_at(join_dwords(registers[dword][lane], high), offset, width);
}

/// The inverse of packed_element, for registers that start as zero.
inline void add_packed_element(Register* registers, unsigned lane, unsigned index, unsigned width,
                               u32 element) {
  const unsigned dword = index * width / 32;
  const u64 shifted = u64{element} << (index * width % 32);
  registers[dword][lane] |= static_cast<u32>(shifted);
  if (shifted >> 32 != 0) registers[dword + 1][lane] |= shifted >> 32;
}

}  // namespace wavecheck::emulator
