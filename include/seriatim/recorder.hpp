#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <deque>
#include <mutex>
#include <type_traits>
#include <utility>

#include "seriatim/history.hpp"

namespace seriatim {

// Records the operations of many threads as a history, for `check` or `write_json_lines`.
// Each thread has a log of its own, so threads share nothing while they record.
template <class Input = Call, class Output = Value>
class Recorder {
  struct Entry {
    Operation<Input, Output> operation;
    bool happened = true;
  };

 public:
  // An operation under way. If neither of these is called, as after a timeout, it is recorded as
  // unfinished: it may take effect at any later time, or never.
  class Pending {
   public:
    void returned(Output output = {}) {
      const Time time = now();
      const std::scoped_lock lock(mutex_);
      entry_.operation.output = std::move(output);
      entry_.operation.ret = time;
    }

    // Only for an operation that is certain to have had no effect, such as a refused connection.
    void did_not_happen() {
      const std::scoped_lock lock(mutex_);
      entry_.happened = false;
    }

   private:
    friend Recorder;
    Pending(std::mutex& mutex, Entry& entry) : mutex_(mutex), entry_(entry) {}

    std::mutex& mutex_;
    Entry& entry_;
  };

  class alignas(64) Client {
   public:
    explicit Client(std::size_t process) : process_(process) {}

    // Call this just before the operation.
    [[nodiscard]] Pending begin(Input input, Value metadata = {}) {
      const std::scoped_lock lock(mutex_);
      log_.push_back(
          {{.process = process_, .input = std::move(input), .metadata = std::move(metadata)}});
      log_.back().operation.call = now();
      return {mutex_, log_.back()};
    }

    // Records `perform()` and returns its result. If it throws, the operation stays unfinished.
    template <class Perform>
    auto record(Input input, Perform&& perform) {
      Pending pending = begin(std::move(input));
      if constexpr (std::is_void_v<std::invoke_result_t<Perform>>) {
        perform();
        pending.returned();
      } else {
        auto result = perform();
        pending.returned(result);
        return result;
      }
    }

   private:
    friend Recorder;

    std::size_t process_;
    mutable std::mutex mutex_;  // Contended only by `history`.
    std::deque<Entry> log_;
  };

  // A new client, for one thread. It lasts as long as the recorder.
  Client& client() {
    const std::scoped_lock lock(mutex_);
    return clients_.emplace_back(clients_.size());
  }

  // The history up to now, in nanoseconds. Threads may still be recording, or stuck in a call: what
  // is running at this moment is unfinished.
  History<Input, Output> history() const {
    const Time cut = now();
    History<Input, Output> history;
    const std::scoped_lock lock(mutex_);
    for (const Client& client : clients_) {
      const std::scoped_lock log_lock(client.mutex_);
      for (const auto& [operation, happened] : client.log_) {
        if (!happened || operation.call > cut) continue;
        history.push_back(operation);
        if (operation.ret > cut) history.back().ret = never;
      }
    }
    return history;
  }

 private:
  // Without fences a store may still be in its core's buffer when the clock says that the operation
  // has returned, and a correct object is then reported as stale.
  static Time now() {
    fence();
    const auto time = std::chrono::steady_clock::now().time_since_epoch();
    fence();
    return std::chrono::duration_cast<std::chrono::nanoseconds>(time).count();
  }

  // Reading the clock is no memory access, so an ordinary fence does not order it.
  static void fence() {
#if defined(__x86_64__)
    asm volatile("mfence; lfence" ::: "memory");
#elif defined(__aarch64__)
    asm volatile("dsb ish; isb" ::: "memory");
#else
    std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
  }

  mutable std::mutex mutex_;
  std::deque<Client> clients_;
};

}  // namespace seriatim
