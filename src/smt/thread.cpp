#include "smt/thread.hpp"

#include <new>
#include <utility>

namespace seriatim::smt {

DeepThread::DeepThread(std::function<void()> work) : work_(std::move(work)) {
  const auto run = [](void* argument) -> void* {
    auto* self = static_cast<DeepThread*>(argument);
    try {
      self->work_();
    } catch (...) {
      self->failure_ = std::current_exception();
    }
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{128} << 20);
  running_ = pthread_create(&thread_, &attributes, run, this) == 0;
  pthread_attr_destroy(&attributes);
  if (!running_) throw std::bad_alloc();
}

DeepThread::~DeepThread() {
  if (running_) pthread_join(thread_, nullptr);
}

void DeepThread::finish() {
  if (std::exchange(running_, false)) pthread_join(thread_, nullptr);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace seriatim::smt
