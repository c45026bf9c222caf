#pragma once

#include <span>
#include <string>

#include "device/emulator/machine/workgroup.hpp"

// What every memory instruction has in common. Each family works out its lanes' addresses; the functions here
// check them and move the data.
namespace wavecheck::emulator {

/// The new contents of a word, from the old and the instruction's one or two values.
using AtomicFunction = u64 (*)(u64 old, u64 data, u64 second);

struct Access {
  enum class Kind : u8 { Load, Store, Atomic };
  /// Which half of a register a narrow access uses.
  enum class Half : u8 { Neither, Low, High };

  Kind kind;
  unsigned bytes;  // for each lane
  bool sign_extend = false;
  Half half = Half::Neither;
  AtomicFunction atomic = nullptr;
  bool has_second = false;  // an atomic with two values
  bool signal = false;      // an exchange, of the kind that locks are made of

  unsigned dwords() const { return (bytes + 3) / 4; }
};

/// An access together with the registers that it uses.
struct Transfer {
  Access access;
  Register* result = nullptr;
  const Register* data = nullptr;
  const Register* second = nullptr;
};

/// For the instructions that keep an atomic's second value in the registers after its first.
inline Transfer transfer_of(const Access& access, Register* result, const Register* values) {
  return {access, result, values, access.has_second ? values + access.dwords() : nullptr};
}

struct NamedAccess {
  std::string name;
  Access access;
};

/// load_ubyte, store_dwordx2, atomic_add and so on, as flat, global, scratch and buffer instructions name
/// them.
const std::vector<NamedAccess>& vector_memory_accesses();

inline Register* registers_of(Wave& wave, const Operand& operand) {
  return operand.present() ? &wave.vectors[operand.index] : nullptr;
}

/// Moves each lane's data at `origin` plus its offset. Returns whether an atomic changed memory.
bool move_data(const Transfer& transfer, u8* origin, const Addresses& offsets, LaneMask lanes);
/// What lanes get that reach no memory.
void give_zeros(const Transfer& transfer, LaneMask lanes);
/// A bit for each byte at `place` that the lane's store would change.
u32 changed_bytes(const Transfer& transfer, unsigned lane, const u8* place);

// These report the lanes that are out of bounds, and leave them out.
void access_global(Wave& wave, const Transfer& transfer, const Addresses& addresses, LaneMask lanes);
void access_scratch(Wave& wave, const Transfer& transfer, const Addresses& offsets, LaneMask lanes);
/// Returns the lanes that were within bounds.
LaneMask access_lds(Wave& wave, const Transfer& transfer, const Addresses& offsets, LaneMask lanes);

/// The second half of a load into LDS: each lane's value goes to its own slot after M0 + `offset`.
void deliver_to_lds(Wave& wave, const Access& load, const Register* values, i64 offset);

/// Takes the cache modifiers. Returns whether they make a load see other workgroups' writes.
bool take_cache_policy(Assembly& assembly);

}  // namespace wavecheck::emulator
