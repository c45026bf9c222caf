// The ds instructions that use LDS.
#include <fmt/core.h>

#include "device/emulator/memory/access.hpp"
#include "device/emulator/memory/atomics.hpp"

namespace wavecheck::emulator {
namespace {

Addresses lds_offsets(const Wave& wave, const Operand& address, u32 offset) {
  Addresses each;
  for (unsigned lane = 0; lane < kLanes; ++lane)
    each[lane] = static_cast<u32>(wave.vectors[address.index][lane] + offset);
  return each;
}

void access_by_ds(Wave& wave, const Transfer& transfer, const Addresses& offsets) {
  const Access& access = transfer.access;
  const LaneMask lanes = access_lds(wave, transfer, offsets, wave.exec());
  if (access.kind == Access::Kind::Load || !wave.workgroup->races) return;
  wave.workgroup->arrivals.expect_after_barrier(
      wave, {wave.index, wave.waits.next_ticket(Queue::Lds, wave.current),
             access.kind == Access::Kind::Atomic, access.bytes, lanes, offsets});
}

void finish_lds(Wave& wave, const Operand& result) {
  wave.waits.issue(Queue::Lds, wave.current, wave.exec() != 0 ? result : Operand{});
}

unsigned lds_traits(const Access& access) { return access.kind == Access::Kind::Load ? kReadsLds : 0U; }

void add_lds_single(InstructionSet& set, const std::string& name, const Access& access, bool returns) {
  const auto build = [=](Assembly& assembly) -> Operation {
    const Operand result =
        returns ? assembly.load_destination(Operand::Kind::Vector, access.dwords()) : Operand{};
    const Operand address = assembly.vector(1);
    const Operand data = access.kind != Access::Kind::Load ? assembly.vector(access.dwords()) : Operand{};
    const Operand second = access.has_second ? assembly.vector(access.dwords()) : Operand{};
    return [=, offset = static_cast<u32>(assembly.number("offset"))](Wave& wave) {
      access_by_ds(wave,
                   {access, registers_of(wave, result), registers_of(wave, data), registers_of(wave, second)},
                   lds_offsets(wave, address, offset));
      finish_lds(wave, result);
    };
  };
  set.add("ds_" + name, build, lds_traits(access));
}

/// The forms with two addresses, whose offsets count in units of `stride` bytes.
void add_lds_double(InstructionSet& set, const std::string& name, const Access& access, unsigned stride) {
  set.add("ds_" + name, [=](Assembly& assembly) -> Operation {
    const bool returns = access.kind != Access::Kind::Store;
    const Operand result =
        returns ? assembly.load_destination(Operand::Kind::Vector, 2 * access.dwords()) : Operand{};
    const Operand address = assembly.vector(1);
    std::array<Operand, 2> data;
    if (access.kind != Access::Kind::Load)
      data = {assembly.vector(access.dwords()), assembly.vector(access.dwords())};
    const std::array offsets = {static_cast<u32>(assembly.number("offset0")) * stride,
                                static_cast<u32>(assembly.number("offset1")) * stride};
    return [=](Wave& wave) {
      // The first result may replace the address, or the second value.
      const std::array each = {lds_offsets(wave, address, offsets[0]),
                               lds_offsets(wave, address, offsets[1])};
      std::array<Register, 2> second;
      if (data[1].present()) std::copy_n(registers_of(wave, data[1]), access.dwords(), second.begin());
      Register* results = registers_of(wave, result);
      access_by_ds(wave, {access, results, registers_of(wave, data[0])}, each[0]);
      access_by_ds(wave, {access, returns ? results + access.dwords() : nullptr, second.data()}, each[1]);
      finish_lds(wave, result);
    };
  });
}

void add_lds_reads_and_writes(InstructionSet& set) {
  using enum Access::Kind;
  using enum Access::Half;
  for (const unsigned bits : {32, 64, 96, 128}) {
    add_lds_single(set, fmt::format("read_b{}", bits), {Load, bits / 8}, true);
    add_lds_single(set, fmt::format("write_b{}", bits), {Store, bits / 8}, false);
  }
  for (const auto& [suffix, half] : {std::pair{"", Neither}, {"_d16", Low}, {"_d16_hi", High}}) {
    for (const unsigned bits : {8, 16}) {
      add_lds_single(set, fmt::format("read_u{}{}", bits, suffix), {Load, bits / 8, false, half}, true);
      add_lds_single(set, fmt::format("read_i{}{}", bits, suffix), {Load, bits / 8, true, half}, true);
      add_lds_single(set, fmt::format("write_b{}{}", bits, suffix), {Store, bits / 8, false, half}, false);
    }
  }
  for (const unsigned bits : {32, 64}) {
    const unsigned bytes = bits / 8;
    for (const auto& [form, stride] : {std::pair{"2", bytes}, {"2st64", 64 * bytes}}) {
      add_lds_double(set, fmt::format("read{}_b{}", form, bits), {Load, bytes}, stride);
      add_lds_double(set, fmt::format("write{}_b{}", form, bits), {Store, bytes}, stride);
      add_lds_double(set, fmt::format("wrxchg{}_rtn_b{}", form, bits),
                     {.kind = Atomic, .bytes = bytes, .atomic = atomic::exchange, .signal = true}, stride);
    }
  }
}

struct LdsAtomic {
  std::string_view stem;
  std::string_view type;
  AtomicFunction function;
  bool has_second = false;
};

void add_lds_atomic(InstructionSet& set, const LdsAtomic& row, unsigned type_bits, unsigned bytes) {
  const Access access{.kind = Access::Kind::Atomic,
                      .bytes = bytes,
                      .atomic = row.function,
                      .has_second = row.has_second,
                      .signal = row.stem == "cmpst" || row.stem == "wrxchg"};
  add_lds_single(set, fmt::format("{}_{}{}", row.stem, row.type, type_bits), access, false);
  add_lds_single(set, fmt::format("{}_rtn_{}{}", row.stem, row.type, type_bits), access, true);
}

template <typename Word, typename Float>
void add_lds_atomics(InstructionSet& set) {
  using Signed = std::make_signed_t<Word>;
  using namespace atomic;
  const LdsAtomic rows[] = {{"add", "u", add},
                            {"sub", "u", subtract},
                            {"rsub", "u", subtract_from},
                            {"inc", "u", increment},
                            {"dec", "u", decrement},
                            {"min", "i", pick<Signed, false>},
                            {"max", "i", pick<Signed, true>},
                            {"min", "u", pick<Word, false>},
                            {"max", "u", pick<Word, true>},
                            {"min", "f", pick<Float, false>},
                            {"max", "f", pick<Float, true>},
                            {"add", "f", add_floats<Float>},
                            {"and", "b", bit_and},
                            {"or", "b", bit_or},
                            {"xor", "b", bit_xor},
                            {"wrxchg", "b", exchange},
                            {"mskor", "b", mask_or, true},
                            {"wrap", "b", wrap, true},
                            {"cmpst", "b", swap_if_first<Word>, true},
                            {"cmpst", "f", swap_if_first<Float>, true}};
  for (const LdsAtomic& row : rows) add_lds_atomic(set, row, 8 * sizeof(Word), sizeof(Word));
}

/// Each group of 16 lanes reads a matrix, lane after lane along its rows of 16, and each lane receives a
/// column.
void add_transposing_read(InstructionSet& set, unsigned bits, unsigned element_bits) {
  const Access access{Access::Kind::Load, bits / 8};
  set.add(fmt::format("ds_read_b{}_tr_b{}", bits, element_bits), [=](Assembly& assembly) -> Operation {
    const Operand result = assembly.load_destination(Operand::Kind::Vector, access.dwords());
    const Operand address = assembly.vector(1);
    return [=, offset = static_cast<u32>(assembly.number("offset"))](Wave& wave) {
      constexpr unsigned kGroup = 16;
      std::array<Register, 3> rows{};
      std::array<Register, 3> columns{};
      access_by_ds(wave, {access, rows.data()}, lds_offsets(wave, address, offset));
      const unsigned per_lane = bits / element_bits;
      const unsigned per_lane_log2 = std::countr_zero(per_lane);
      for (unsigned lane = 0; lane < kLanes; ++lane) {
        for (unsigned row = 0; row < per_lane; ++row) {
          const unsigned at = row * kGroup + lane % kGroup;
          const u32 element = packed_element(rows.data(), lane / kGroup * kGroup + (at >> per_lane_log2),
                                             at & (per_lane - 1), element_bits);
          add_packed_element(columns.data(), lane, row, element_bits, element);
        }
      }
      for (unsigned i = 0; i < access.dwords(); ++i)
        wave.simd->copy_lanes(wave.vectors[result.index + i], columns[i], wave.exec());
      finish_lds(wave, result);
    };
  });
}

/// The forms that take their address from M0 and the lane's number.
void add_lane_addressed(InstructionSet& set, const char* name, Access::Kind kind) {
  set.add(name, [kind](Assembly& assembly) -> Operation {
    const bool loads = kind == Access::Kind::Load;
    const Operand result = loads ? assembly.load_destination(Operand::Kind::Vector, 1) : Operand{};
    const Operand data = loads ? Operand{} : assembly.vector(1);
    return [=, offset = assembly.number("offset")](Wave& wave) {
      Addresses each;
      for (unsigned lane = 0; lane < kLanes; ++lane)
        each[lane] = bits_at(wave.scalars[kM0], 0, 16) + offset + 4 * lane;
      access_by_ds(wave, {{kind, 4}, registers_of(wave, result), registers_of(wave, data)}, each);
      finish_lds(wave, result);
    };
  });
}

}  // namespace

void add_lds_memory(InstructionSet& set) {
  add_lds_reads_and_writes(set);
  add_lds_atomics<u32, float>(set);
  add_lds_atomics<u64, double>(set);
  add_lds_atomic(set, {"pk_add", "f", atomic::add_pairs<kF16>}, 16, 4);
  add_lds_atomic(set, {"pk_add", "bf", atomic::add_pairs<kBF16>}, 16, 4);
  for (const unsigned element_bits : {4, 8, 16}) add_transposing_read(set, 64, element_bits);
  add_transposing_read(set, 96, 6);
  add_lane_addressed(set, "ds_read_addtid_b32", Access::Kind::Load);
  add_lane_addressed(set, "ds_write_addtid_b32", Access::Kind::Store);
  set.add("ds_nop", [](Assembly&) -> Operation { return [](Wave& wave) { finish_lds(wave, {}); }; });
}

}  // namespace wavecheck::emulator
