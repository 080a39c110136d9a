#include "report/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <string>

#include "report/wording.hpp"
#include "system/descriptor.hpp"

namespace seriatim::report {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view erase_line = "\r\x1b[K";

}  // namespace

Progress::Progress() : on_terminal_(isatty(STDERR_FILENO)), next_(Clock::now() + 500ms) {}

bool Progress::due() {
  if (!on_terminal_) return false;
  const Clock::time_point now = Clock::now();
  Clock::time_point next = next_;
  return now >= next && next_.compare_exchange_strong(next, now + 200ms);
}

void Progress::show(std::string_view line) {
  if (!on_terminal_) return;
  winsize window = {};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  const std::size_t width = window.ws_col > 1 ? window.ws_col - 1 : 79;
  showing_ = true;
  system::write_all(STDERR_FILENO, std::string(erase_line) + shortened(printable(line), width));
}

void Progress::clear() {
  if (showing_.exchange(false)) system::write_all(STDERR_FILENO, erase_line);
}

}  // namespace seriatim::report
