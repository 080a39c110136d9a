#include "toy.hpp"

namespace seriatim::exploration::toy {

const Instruction* ThreadState::current(const std::vector<Instruction>& code) {
  while (next < code.size() && code[next].only_after >= 0 && code[next].only_after != last_read) {
    ++next;
  }
  return next < code.size() ? &code[next] : nullptr;
}

void ThreadState::advance(const Instruction& instruction, Value found) {
  const int value = static_cast<int>(found);
  if (value == instruction.repeat_while) {
    next -= instruction.repeat_from;
    return;
  }
  abandoned = value == instruction.assume_not;
  // The first read of a longer iteration must leave no trace, or the loop would not spin.
  if (instruction.operation.reads() && instruction.operation.role == Role::atomic)
    last_read = value;
  ++next;
}

namespace {

class Generator {
 public:
  Generator(std::mt19937& random, Features features) : random_(random), features_(features) {}

  Code code() {
    Code threads(2 + below(3));
    const unsigned longest = threads.size() == 2 ? 4 : threads.size() == 3 ? 3 : 2;
    for (auto& thread : threads) {
      for (unsigned length = longest - below(2); length > 0; --length) add_statement(thread);
      if (features_.locks) add_locking(thread);
    }
    return threads;
  }

 private:
  unsigned below(unsigned bound) { return random_() % bound; }

  Order order(Order middle) {
    if (features_.mostly_seq_cst && below(3) != 0) return Order::seq_cst;
    const Order orders[] = {Order::relaxed, Order::relaxed, middle, middle, Order::seq_cst};
    return orders[below(5)];
  }

  Operation access() {
    Operation operation{.operand = 1 + below(2), .address = below(5) % 3, .size = 4};
    const unsigned dice = below(11);
    if (dice < 4) {
      operation.order = order(Order::acquire);
    } else if (dice < 8) {
      operation.kind = Kind::store;
      operation.order = order(Order::release);
    } else {
      const Order middles[] = {Order::acquire, Order::release, Order::acq_rel};
      operation.kind = dice == 8 ? Kind::update : Kind::compare_exchange;
      operation.arithmetic = dice == 8 && below(2) ? Arithmetic::add : Arithmetic::exchange;
      operation.expected = below(2);
      operation.order = order(middles[below(3)]);
      operation.failure_order = order(Order::acquire);
      if (dice == 10 && below(2)) operation.traits = trait::weak;
    }
    return operation;
  }

  void add_statement(std::vector<Instruction>& thread) {
    if (!thread.empty() && below(4) == 0) {
      const Order orders[] = {Order::acquire, Order::release, Order::seq_cst, Order::seq_cst};
      thread.push_back({{.kind = Kind::fence, .order = orders[below(4)]}});
    }
    Instruction instruction{access()};
    if (features_.loops && below(3) == 0) return add_loop(thread);
    if (below(6) == 0) instruction.only_after = static_cast<int>(below(2));
    if (features_.loops && instruction.operation.reads() && below(8) == 0)
      instruction.assume_not = 1;
    thread.push_back(instruction);
  }

  void add_loop(std::vector<Instruction>& thread) {
    const int value = static_cast<int>(below(3));
    Instruction test{{.address = below(2), .order = order(Order::acquire), .size = 4}, -1, value};
    if (below(3) == 0) {
      test.operation.kind = Kind::update;
      test.operation.operand = value;
    }
    if (below(3) == 0) {
      thread.push_back({{.address = below(3), .size = 4, .role = Role::internal}});
      test.repeat_from = 1;
    }
    thread.push_back(test);
  }

  void add_locking(std::vector<Instruction>& thread) {
    if (thread.size() > 2) thread.resize(2);
    const auto insert_at = [&](std::size_t index, const Operation& operation) {
      while (index < thread.size() && thread[index].repeat_from != 0) ++index;
      thread.insert(thread.begin() + static_cast<long>(index), {operation});
      return index;
    };
    const auto anywhere_from = [&](std::size_t low) {
      return low + below(thread.size() + 1 - low);
    };
    if (below(3) == 0) {
      Operation post{.operand = 1,
                     .address = 5,
                     .kind = Kind::update,
                     .order = Order::release,
                     .size = 4,
                     .arithmetic = Arithmetic::add,
                     .role = Role::semaphore_post};
      Operation wait{.operand = 1,
                     .address = 5,
                     .kind = Kind::update_unless,
                     .order = Order::acquire,
                     .size = 4,
                     .arithmetic = Arithmetic::subtract,
                     .wait = below(4) ? Wait::while_expected : Wait::never,
                     .role = Role::semaphore_wait};
      insert_at(anywhere_from(0), below(5) < 3 ? post : wait);
    }
    for (std::uintptr_t mutex = 3; mutex < 5; ++mutex) {
      if (below(4) >= (mutex == 3 ? 3U : 1U)) continue;
      const std::size_t locked = insert_at(anywhere_from(0), {.operand = 1,
                                                              .address = mutex,
                                                              .kind = Kind::compare_exchange,
                                                              .order = Order::acquire,
                                                              .size = 4,
                                                              .wait = Wait::until_expected,
                                                              .role = Role::lock});
      insert_at(anywhere_from(locked + 1), {.address = mutex,
                                            .kind = Kind::store,
                                            .order = Order::release,
                                            .size = 4,
                                            .role = Role::unlock});
    }
  }

  std::mt19937& random_;
  Features features_;
};

}  // namespace

Code random_code(std::mt19937& random, Features features) {
  return Generator(random, features).code();
}

std::string describe(const Code& code) {
  const char* kinds[] = {"load", "store", "update", "update_unless", "cas", "fence"};
  const char* orders[] = {"rlx", "con", "acq", "rel", "acq_rel", "sc"};
  std::string text;
  const auto field = [&](const char* name, auto number) {
    if (static_cast<int>(number) >= 0) text += name + std::to_string(static_cast<int>(number));
  };
  for (const auto& thread : code) {
    text += "thread\n";
    for (const Instruction& instruction : thread) {
      const Operation& operation = instruction.operation;
      text.append("  ").append(kinds[static_cast<int>(operation.kind)]).append(" ");
      text.append(orders[static_cast<int>(operation.order)]).append("/");
      text.append(orders[static_cast<int>(operation.failure_order)]);
      field(" x", operation.address);
      field(" operand=", operation.operand);
      field(" expected=", operation.expected);
      field(" arithmetic=", operation.arithmetic);
      field(" wait=", operation.wait);
      field(" weak=", operation.traits);
      field(" only_after=", instruction.only_after);
      field(" repeat_while=", instruction.repeat_while);
      field(" repeat_from=", instruction.repeat_from);
      field(" assume_not=", instruction.assume_not);
      text += '\n';
    }
  }
  return text;
}

}  // namespace seriatim::exploration::toy
