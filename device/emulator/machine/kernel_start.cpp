#include "device/emulator/machine/kernel_start.hpp"

#include <algorithm>
#include <cstring>

#include "device/emulator/machine/fault_log.hpp"
#include "device/emulator/machine/wave.hpp"

namespace wavecheck::emulator {
namespace {

constexpr u32 kLargestArgumentSegment = 1 << 20;

/// HSA's kernel dispatch packet, which kernels read their sizes from.
struct DispatchPacket {
  u16 header;
  u16 dimensions;
  u16 block[3];
  u16 unused;
  u32 grid_threads[3];
  u32 scratch_bytes;
  u32 lds_bytes;
  u64 kernel;
  u64 arguments;
  u64 unused_at_end[2];
};
static_assert(sizeof(DispatchPacket) == 64);

constexpr u16 kDimensions = 3;

u64 hidden_value(std::string_view kind, const Dispatch& dispatch, DeviceAddress hostcall_buffer) {
  const std::pair<std::string_view, u64> values[] = {
      {"hidden_block_count_x", dispatch.grid.x},  {"hidden_block_count_y", dispatch.grid.y},
      {"hidden_block_count_z", dispatch.grid.z},  {"hidden_group_size_x", dispatch.block.x},
      {"hidden_group_size_y", dispatch.block.y},  {"hidden_group_size_z", dispatch.block.z},
      {"hidden_grid_dims", kDimensions},          {"hidden_dynamic_lds_size", dispatch.shared_bytes},
      {"hidden_shared_base", kLdsAperture},       {"hidden_private_base", kScratchAperture},
      {"hidden_hostcall_buffer", hostcall_buffer}};
  // Remainders and offsets are zero, and so are the pointers to services that a plain launch lacks.
  const auto found = std::ranges::find(values, kind, &std::pair<std::string_view, u64>::first);
  return found == std::end(values) ? 0 : found->second;
}

std::vector<u8> argument_bytes(const KernelMetadata& kernel, const Dispatch& dispatch,
                               DeviceAddress hostcall_buffer) {
  if (kernel.kernarg_bytes > kLargestArgumentSegment)
    throw InputError("the kernel's arguments take an impossible size");
  // The compiler widens loads of arguments, knowing that the segment is padded.
  std::vector<u8> bytes((kernel.kernarg_bytes + 127) / 64 * 64);
  auto given = dispatch.arguments.begin();
  for (const KernelArgument& argument : kernel.arguments) {
    if (argument.hidden()) {
      const u64 value = hidden_value(argument.kind, dispatch, hostcall_buffer);
      std::memcpy(&bytes[argument.offset], &value, std::min<u64>(argument.size, sizeof value));
    } else {
      std::ranges::copy(*given++, reinterpret_cast<std::byte*>(&bytes[argument.offset]));
    }
  }
  return bytes;
}

DispatchPacket packet_of(const Kernel& kernel, const Dispatch& dispatch, DeviceAddress arguments) {
  const auto [x, y, z] = dispatch.block;
  return {.dimensions = kDimensions,
          .block = {static_cast<u16>(x), static_cast<u16>(y), static_cast<u16>(z)},
          .grid_threads = {dispatch.grid.x * x, dispatch.grid.y * y, dispatch.grid.z * z},
          .scratch_bytes = kernel.descriptor.scratch_bytes,
          .lds_bytes = kernel.descriptor.lds_bytes + dispatch.shared_bytes,
          .arguments = arguments};
}

u32 initial_mode(u32 resources1) {
  return bits_at(resources1, 12, 8) | bits_at(resources1, 21, 1) * Mode::kClampsNan |
         bits_at(resources1, 23, 1) * Mode::kIeee | bits_at(resources1, 26, 1) * Mode::kSaturates;
}

}  // namespace

KernelStart::KernelStart(const Kernel& kernel, const Dispatch& dispatch, GlobalMemory& memory,
                         DeviceAddress hostcall_buffer)
    : descriptor_(kernel.descriptor),
      memory_(memory),
      threads_(dispatch.block.volume()),
      work_item_ids_((threads_ + kLanes - 1) / kLanes) {
  const std::vector<u8> arguments = argument_bytes(kernel.metadata, dispatch, hostcall_buffer);
  Allocation& segment = memory.allocate(arguments.size() + sizeof(DispatchPacket), "the kernel's arguments");
  segment_ = segment.base;
  segment.read_only_bytes = segment.size;
  const DispatchPacket packet = packet_of(kernel, dispatch, segment_);
  std::memcpy(std::ranges::copy(arguments, segment.bytes.get()).out, &packet, sizeof packet);
  fill_user_registers(segment, segment_ + arguments.size());

  for (u64 thread = 0; thread < threads_; ++thread) {
    const Dim3 at = position_in(dispatch.block, thread);
    work_item_ids_[thread / kLanes][thread % kLanes] = at.x | at.y << 10 | at.z << 20;
  }
}

KernelStart::~KernelStart() { memory_.release(segment_); }

void KernelStart::fill_user_registers(const Allocation& segment, DeviceAddress packet) {
  struct Optional {
    unsigned dwords;
    u64 value;
  };
  // Scratch descriptor, dispatch packet, queue, arguments, dispatch id, flat scratch, scratch size.
  const Optional optionals[] = {
      {4, 0}, {2, packet}, {2, 0}, {2, segment.base}, {2, 0}, {2, 0}, {1, descriptor_.scratch_bytes}};
  std::vector<u32> values;
  for (unsigned bit = 0; bit < std::size(optionals); ++bit) {
    if (bits_at(descriptor_.properties, bit, 1) == 0) continue;
    for (unsigned i = 0; i < optionals[bit].dwords; ++i) values.push_back(optionals[bit].value >> i % 2 * 32);
  }
  for (unsigned i = 0; i < descriptor_.preloaded_dwords(); ++i) {
    const DeviceAddress address = segment.base + (descriptor_.first_preloaded_dword() + i) * 4;
    u32& value = values.emplace_back();
    if (segment.holds(address, 4)) std::memcpy(&value, segment.at(address), 4);
  }
  scalars_.fill(~0U);
  std::copy_n(values.begin(), std::min<u64>(values.size(), kGeneralScalars), scalars_.begin());
  scalars_[kScc] = 0;
  scalars_[kMode] = initial_mode(descriptor_.resources1);
}

void KernelStart::initialise(Wave& wave, const Dim3& workgroup) const {
  wave.scalars = scalars_;
  const u32 ids[] = {workgroup.x, workgroup.y, workgroup.z};
  const u32 information = (wave.index == 0 ? 1U << 31 : 0) | waves();
  unsigned next = bits_at(descriptor_.resources2, 1, 5);
  for (unsigned i = 0; i < 4; ++i) {
    if (bits_at(descriptor_.resources2, 7 + i, 1) != 0) wave.scalars[next++] = i < 3 ? ids[i] : information;
  }
  std::ranges::copy(ids, &wave.scalars[kTtmp + 8]);
  wave.scalars[kTtmp + 11] = wave.index;
  wave.set_scalar_pair(kExec, low_bits(threads_ - wave.index * kLanes));

  wave.vectors[0] = work_item_ids_[wave.index];
  std::memset(static_cast<void*>(wave.vectors + 1), kPoison,
              (descriptor_.registers().total - 1) * sizeof(Register));
}

}  // namespace wavecheck::emulator
