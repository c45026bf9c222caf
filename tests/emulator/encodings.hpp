#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace wavecheck::test {

using Encoding = std::array<std::uint32_t, 2>;

/// Every opcode of every encoding, with a few choices of operands so that one of them is valid.
inline std::vector<Encoding> candidate_encodings() {
  struct Family {
    std::uint32_t fixed;
    unsigned opcode_shift;
    unsigned opcodes;
    std::vector<Encoding> operands;
  };
  constexpr std::uint32_t kNop = 0xbf800000;  // the literal, or the instruction that follows
  constexpr std::uint32_t kThree = 264 | 272 << 9 | 288 << 18;
  std::vector<Encoding> lds;
  lds.reserve(16);
  for (std::uint32_t used = 0; used < 16; ++used)
    lds.push_back({0, (used & 1) * 2 | (used & 2) << 9 | (used & 4) << 17 | (used & 8) << 24});
  std::vector<Encoding> flat;
  for (const std::uint32_t segment : {0, 1, 2}) {
    for (const std::uint32_t used : {2 | 4 << 8, 2 | 8 << 24, 2})
      flat.push_back({segment << 14, used | (segment != 0 ? 0x7f << 16 : 0)});
  }
  const Family families[] = {
      {0x80000000, 23, 96, {{4 << 16 | 8 << 8 | 12, kNop}}},
      {0xb0000000, 23, 29, {{4 << 16 | 1, kNop}}},
      {0xbe800000, 8, 256, {{4 << 16 | 8, kNop}}},
      {0xbf000000, 16, 128, {{4 << 8 | 8, kNop}}},
      {0xbf800000, 16, 128, {{0, kNop}}},
      {0xc0000000, 18, 256, {{16 << 6 | 4 | 1 << 17, 0}, {4 << 6, 0}}},
      {0x00000000, 25, 62, {{4 << 17 | 8 << 9 | 268, 0x1234}}},
      {0x7e000000, 9, 256, {{4 << 17 | 264, kNop}, {0, kNop}}},
      {0x7c000000, 17, 256, {{4 << 9 | 264, kNop}}},
      {0xd1c00000, 16, 448, {{32, kThree}, {32, 264 | 272 << 9}, {32, 264 | 8 << 9}, {32, 8 | 129 << 9}}},
      {0xd3800000, 16, 44, {{32 | 1 << 14, kThree | 3 << 27}, {32 | 1 << 14, 264 | 272 << 9 | 3 << 27}}},
      {0xd3ad0000,
       16,
       83,
       {{32, kThree}, {32 | 1 << 14, 264 | 272 << 9 | 3 << 27}, {32 | 1 << 14, 264 | 3 << 27}}},
      {0xd8000000, 17, 256, lds},
      {0xd8010000, 17, 256, {{0, 0}}},
      {0xdc000000, 18, 128, flat},
      {0xe0000000, 18, 128, {{1 << 12, 2 | 4 << 8 | 2 << 16 | 128U << 24}, {0, 0}}},
      {0xe8000000, 15, 16, {{0, 4 << 8 | 2 << 16}}}};
  std::vector<Encoding> encodings;
  for (const Family& family : families) {
    for (std::uint32_t opcode = 0; opcode < family.opcodes; ++opcode) {
      for (const auto& [first, second] : family.operands)
        encodings.push_back({family.fixed + (opcode << family.opcode_shift) + first, second});
    }
  }
  return encodings;
}

}  // namespace wavecheck::test
