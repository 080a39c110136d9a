// Records four threads that share a counter, checks the record, and saves it if given a file name.
#include <atomic>
#include <iostream>
#include <seriatim/history_file.hpp>
#include <seriatim/models.hpp>
#include <seriatim/recorder.hpp>
#include <thread>
#include <vector>

int main(int argc, char** argv) {
  std::atomic<int> counter = 0;
  seriatim::Recorder recorder;
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, &client = recorder.client()] {
      for (int round = 0; round < 1000; ++round) {
        client.record({"add", 1}, [&] { counter += 1; });
        client.record({"read"}, [&] { return counter.load(); });
      }
    });
  }
  threads.clear();

  const auto result = seriatim::check(seriatim::models::Counter(), recorder.history());
  std::cout << to_string(result) << '\n';
  if (argc > 1) seriatim::write_json_lines(recorder.history(), argv[1]);
  return exit_status(result.verdict);
}
