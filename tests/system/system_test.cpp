#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>

#include "support/support.hpp"
#include "system/budget.hpp"

namespace seriatim::system {
namespace {

using namespace std::chrono_literals;
using testing::contains;
using testing::run_program;
using testing::Scratch;

TEST(Budget, NamesTheLimitThatWasReached) {
  std::atomic<bool> cancel = false;
  const Budget budget({.memory = 1 << 20, .cancel = &cancel});
  EXPECT_EQ(budget.exhausted(1 << 20), std::nullopt);
  EXPECT_EQ(budget.exhausted(2 << 20), "the memory limit of 1 MB was reached");
  cancel = true;
  EXPECT_EQ(budget.exhausted(), "the run was interrupted");
  EXPECT_EQ(Budget({.timeout = 0s}).exhausted(), "the time limit of 0 s was reached");
}

TEST(Files, ReplacesAFileAndKeepsItsLinkAndPrivacy) {
  const Scratch scratch;
  const std::string path = scratch.write("é a.txt", "old");
  chmod(path.c_str(), 0600);
  std::filesystem::create_symlink(path, scratch / "link");
  write_file(scratch / "link", "new");
  EXPECT_EQ(read_file(path), "new");
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms(0600));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 2);
}

TEST(Files, FailuresThrow) {
  const Scratch scratch;
  EXPECT_THROW(read_file(scratch / "absent"), std::system_error);
  EXPECT_THROW(read_file(scratch.path()), std::system_error);
  EXPECT_THROW(read_file("/dev/zero", 1 << 20), std::system_error);
  EXPECT_THROW(write_file(scratch / "absent/file", "x"), std::system_error);
  EXPECT_THROW(write_file("/dev/full", "x"), std::system_error);
}

TEST(Process, ExchangesMoreThanAPipeHolds) {
  const std::string text(5 << 20, 'x');
  const Finished finished = run_program({"cat"}, text);
  EXPECT_EQ(finished.status, 0);
  EXPECT_TRUE(finished.output == text);
}

TEST(Process, ReportsStatusSignalAndMissingProgram) {
  EXPECT_EQ(run_program({"sh", "-c", "exit 7"}, std::string(1 << 20, 'x')).status, 7);
  EXPECT_EQ(run_program({"sh", "-c", "kill -TERM $$"}).status, 128 + SIGTERM);
  EXPECT_THROW(run_program({"seriatim-no-such-program"}), std::system_error);
}

TEST(Process, OverridesTheEnvironment) {
  const Launch launch{.command = {"sh", "-c", "echo $HOME"}, .environment = {"HOME=/elsewhere"}};
  EXPECT_EQ(run(launch, Budget({})).output, "/elsewhere\n");
}

TEST(Process, IsKilledWhenTheBudgetEnds) {
  const Finished finished = run({.command = {"sleep", "600"}}, Budget({.timeout = 10ms}));
  EXPECT_EQ(finished.status, 128 + SIGKILL);
  EXPECT_TRUE(contains(finished.cut_short.value(), "time limit"));
}

TEST(Process, QuotedWordsSurviveAShell) {
  for (const std::string word : {"plain", "", "a b", "it's", "$(false)", "é\n*"}) {
    EXPECT_EQ(run_program({"sh", "-c", "printf %s " + shell_quoted(word)}).output, word);
  }
}

}  // namespace
}  // namespace seriatim::system
