#pragma once

#include <algorithm>

#include "device/emulator/decode/operand.hpp"

namespace wavecheck::emulator {

struct Instruction;
struct Wave;

/// The queues that s_waitcnt waits for. Results leave the first two in order; those of the third, which
/// shares its counter with LDS, in any order.
enum class Queue : u8 { VectorMemory, Lds, ScalarMemory };

/// The emulator completes every load at once, while hardware does not wait unless told to. This follows which
/// of a wave's loads the hardware could still be working on.
class WaitTracker {
 public:
  struct Ticket {
    u64 number = 0;
    Queue queue = Queue::VectorMemory;
    const Instruction* instruction = nullptr;
  };

  /// Counts a memory operation, which will fill `destination` if that is present.
  Ticket issue(Queue queue, const Instruction* instruction, const Operand& destination) {
    const Ticket ticket{++counter(queue).issued, queue, instruction};
    // A wave stalls rather than let a counter overflow.
    if (queue != Queue::ScalarMemory) counter(queue).leave(queue == Queue::Lds ? 15 : 63);
    if (destination.present()) {
      std::fill_n(&tickets_[first_slot(destination)], destination.dwords, ticket);
      counter(queue).last_load = ticket.number;
      pending_ = true;
    }
    return ticket;
  }

  /// Waits until at most that many operations of each counter are outstanding.
  void wait(unsigned vector_memory, unsigned lds_and_scalar) {
    counter(Queue::VectorMemory).leave(vector_memory);
    counter(Queue::Lds).leave(lds_and_scalar);
    if (lds_and_scalar == 0) counter(Queue::ScalarMemory).leave(0);
    pending_ =
        std::ranges::any_of(counters_, [](const Counter& each) { return each.last_load > each.completed; });
  }
  void wait_for_all() { wait(0, 0); }
  void pass_barrier() { at_barrier_ = counters_; }

  bool anything_pending() const { return pending_; }
  bool is_pending(const Ticket& ticket) const {
    return ticket.number > counters_[static_cast<int>(ticket.queue)].completed;
  }
  bool was_pending_at_barrier(const Ticket& ticket) const {
    const Counter& then = at_barrier_[static_cast<int>(ticket.queue)];
    return ticket.number > then.completed && ticket.number <= then.issued;
  }
  /// What issue() will give.
  Ticket next_ticket(Queue queue, const Instruction* instruction) const {
    return {counters_[static_cast<int>(queue)].issued + 1, queue, instruction};
  }
  const Ticket& ticket_of(const Operand& registers, unsigned dword) const {
    return tickets_[first_slot(registers) + dword];
  }

 private:
  struct Counter {
    u64 issued = 0;
    u64 completed = 0;
    u64 last_load = 0;

    void leave(unsigned outstanding) {
      completed = std::max(completed, issued - std::min<u64>(issued, outstanding));
    }
  };

  static unsigned first_slot(const Operand& registers) {
    return registers.index + (registers.is_vector() ? kScalarRegisters : 0);
  }
  Counter& counter(Queue queue) { return counters_[static_cast<int>(queue)]; }

  bool pending_ = false;
  std::array<Counter, 3> counters_;
  std::array<Counter, 3> at_barrier_;
  std::array<Ticket, kScalarRegisters + kMostVectorRegisters> tickets_;
};

/// Reports `missing-wait` if the wave's current instruction uses a register that a load may not have filled
/// yet.
void check_operands_arrived(Wave& wave);

}  // namespace wavecheck::emulator
