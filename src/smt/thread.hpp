#pragma once

#include <pthread.h>

#include <exception>
#include <functional>

namespace seriatim::smt {

// A thread whose stack has room for terms as deep as a program is long. std::thread cannot ask for
// one.
class DeepThread {
 public:
  explicit DeepThread(std::function<void()> work);
  DeepThread(const DeepThread&) = delete;
  DeepThread& operator=(const DeepThread&) = delete;
  ~DeepThread();

  // Waits for the work, and throws what it threw.
  void finish();

 private:
  std::function<void()> work_;
  std::exception_ptr failure_;
  pthread_t thread_{};
  bool running_ = false;
};

}  // namespace seriatim::smt
