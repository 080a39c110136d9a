// Prints the history of four threads that use a stock at full speed. Usage: record_stock [narrow]
#include <iostream>
#include <seriatim/history_file.hpp>
#include <seriatim/recorder.hpp>
#include <thread>

#include "stock.hpp"

template <class Stock>
seriatim::History<> record() {
  Stock stock;
  seriatim::Recorder recorder;
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, &client = recorder.client()] {
      for (int step = 0; step < 50'000; ++step) {
        if (step % 1000 < 500) {
          client.record({"supply"}, [&] { stock.supply(); });
        } else {
          client.record({"take"}, [&] { return stock.take(); });
        }
      }
    });
  }
  threads.clear();
  return recorder.history();
}

int main(int argc, char** argv) {
  const bool narrow = argc > 1 && std::string_view(argv[1]) == "narrow";
  std::cout << to_json_lines(narrow ? record<NarrowStock>() : record<Stock>());
}
