// Lock-free libraries as Debian ships them.
#include <atomic_queue/atomic_queue.h>
#include <concurrentqueue/concurrentqueue.h>
#include <readerwriterqueue/readerwriterqueue.h>

#include <boost/lockfree/queue.hpp>
#include <boost/lockfree/spsc_queue.hpp>
#include <boost/lockfree/stack.hpp>

#include "cases.h"

// One thread pushes 1 to `count` while another pops. Everything must come out, and in order.
static void pass_through(int count, auto push, auto pop) {
  int last = 0;
  const auto take = [&] {
    int value = 0;
    if (!pop(value)) return false;
    assert(value == last + 1);
    last = value;
    return true;
  };
  together({[&] {
              for (int i = 1; i <= count; ++i) push(i);
            },
            [&] {
              for (int i = 0; i < count; ++i) take();
            }});
  while (take()) continue;
  assert(last == count);
}

// expect: holds
CASE(reader_writer_queue) {
  moodycamel::ReaderWriterQueue<int> queue(1);
  pass_through(
      3, [&](int value) { queue.enqueue(value); },
      [&](int& value) { return queue.try_dequeue(value); });
}

// A new block is linked in before the fence that would publish it: upstream's pull request 172.
// expect: violated data-race; says block->front.load()
// expect --memory-model sc: holds
CASE(reader_writer_queue_size) {
  moodycamel::ReaderWriterQueue<int> queue(1);
  together(
      {[&] { queue.enqueue(1), queue.enqueue(2); }, [&] { assert(queue.size_approx() <= 2); }});
}

// expect: holds
CASE(concurrent_queue) {
  moodycamel::ConcurrentQueue<int> queue(32);
  pass_through(
      2, [&](int value) { queue.enqueue(value); },
      [&](int& value) { return queue.try_dequeue(value); });
}

// expect: holds
CASE(atomic_queue_of_numbers) {
  atomic_queue::AtomicQueue<int, 2> queue;
  pass_through(
      2, [&](int value) { queue.push(value); }, [&](int& value) { return queue.try_pop(value); });
}

// Popping does not acquire, so what a pointer leads to is not published: upstream's commit 2bc627d.
// expect: violated data-race; says acquire on the load at atomic_queue.h
// expect --memory-model sc: holds
CASE(atomic_queue_of_pointers) {
  atomic_queue::AtomicQueue<int*, 2, nullptr, true, true, false, true> queue;
  int value = 0;
  together({[&] { value = 1, queue.push(&value); }, [&] { assert(*queue.pop() == 1); }});
}

// expect: holds
CASE(boost_spsc_queue) {
  boost::lockfree::spsc_queue<int> queue(4);
  pass_through(
      3, [&](int value) { queue.push(value); }, [&](int& value) { return queue.pop(value); });
}

// The free list reads nodes that another thread may be reusing, on purpose.
// expect --suppress boost/lockfree: holds
CASE(boost_queue) {
  boost::lockfree::queue<int> queue(2);
  pass_through(
      2, [&](int value) { queue.push(value); }, [&](int& value) { return queue.pop(value); });
}

// expect: violated data-race
// expect --suppress boost/lockfree: holds
CASE(boost_stack) {
  boost::lockfree::stack<int> stack(2);
  const auto push_and_pop = [&] {
    int value = 0;
    assert(stack.push(1) && stack.pop(value) && value == 1);
  };
  together({push_and_pop, push_and_pop});
}
