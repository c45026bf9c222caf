#include "device/emulator/decode/polling.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>

namespace wavecheck::emulator {
namespace {

using Registers = std::set<std::string>;
using Stretch = std::span<Instruction* const>;

/// The registers of an instruction's first operand, which it writes, and of its second.
std::pair<Registers, Registers> destination_and_source(const Instruction& instruction) {
  static const RE2 operand(R"( ([a-z]*)\[?(\d*):?(\d*)[^ ]*)");
  re2::StringPiece rest = instruction.text;
  std::pair<Registers, Registers> both;
  for (Registers* registers : {&both.first, &both.second}) {
    std::string file, first, last;
    if (!RE2::FindAndConsume(&rest, operand, &file, &first, &last) || file.empty() || first.empty()) continue;
    for (int index = std::stoi(first); index <= std::stoi(last.empty() ? first : last); ++index)
      registers->insert(file + std::to_string(index));
  }
  return both;
}

/// Whether what a loop reads becomes the address of its next read, as in a walk along a list.
bool follows_pointers(const Instruction& read, Stretch after, Stretch before) {
  const auto operands = destination_and_source(read);
  Registers loaded = operands.first;
  const auto is_loaded = [&](const std::string& name) { return loaded.contains(name); };
  for (const Stretch part : {after, before}) {
    for (const Instruction* instruction : part) {
      if (!instruction->text.starts_with("v_mov") && !instruction->text.starts_with("v_readfirstlane"))
        continue;
      const auto [destination, source] = destination_and_source(*instruction);
      const bool copies_loaded = std::ranges::any_of(source, is_loaded);
      for (const std::string& name : destination) loaded.erase(name);
      if (copies_loaded) loaded.insert(destination.begin(), destination.end());
    }
  }
  return std::ranges::any_of(operands.second, is_loaded);
}

}  // namespace

void mark_polling_read(std::span<Instruction* const> stretch) {
  constexpr std::string_view kIdle[] = {"s_waitcnt", "s_sleep",         "s_nop",     "s_cmp",
                                        "v_cmp",     "s_cbranch",       "s_branch",  "s_or_b64",
                                        "s_and",     "s_xor_b64",       "s_mov_b64", "s_cselect_",
                                        "v_mov_b32", "v_readfirstlane", "buffer_inv"};
  const u64 loop_start = stretch.back()->target();
  auto at = stretch.rbegin();
  const auto pass_idle = [&](u64 down_to) {
    const auto is_this = [&](std::string_view prefix) { return (*at)->text.starts_with(prefix); };
    while (at != stretch.rend() && (*at)->address >= down_to && std::ranges::any_of(kIdle, is_this)) ++at;
  };
  const auto at_read = [&] { return at != stretch.rend() && ((*at)->traits & kReadsLds) != 0; };
  const auto in_loop = [&] { return at != stretch.rend() && (*at)->address >= loop_start; };

  pass_idle(loop_start);
  if (!in_loop() || !at_read()) return;
  const auto after_read = at.base();
  Instruction& read = **at++;
  pass_idle(loop_start);
  if (in_loop() || follows_pointers(read, {after_read, stretch.end()}, {at.base(), after_read - 1})) return;
  read.polls = true;
  // Compilers put a copy of a loop's test in front of it.
  pass_idle(0);
  if (at_read() && (*at)->mnemonic() == read.mnemonic()) (*at)->polls = true;
}

}  // namespace wavecheck::emulator
