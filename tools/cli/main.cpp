#include <unistd.h>

#include <array>
#include <csignal>
#include <string_view>

#include "isa/base/memory_limit.h"
#include "tools/cli/commands.h"

namespace {

using tilegauge::cli::Exit;

pid_t mainProcess = 0;

void onFatalSignal(int number) {
  // A child that contains a user's program reports by how it dies.
  if (getpid() != mainProcess) {
    std::raise(number);
    return;
  }
  const std::string_view cause = number == SIGABRT                       ? "it aborted\n"
                                 : number == SIGSEGV || number == SIGBUS ? "a bad memory access\n"
                                                                         : "a bad instruction\n";
  for (const std::string_view part :
       {std::string_view("tilegauge: error: a fault of tilegauge, not of your input: "), cause}) {
    if (write(STDERR_FILENO, part.data(), part.size()) < 0) break;
  }
  _exit(static_cast<int>(Exit::Fault));
}

void catchFatalSignals() {
  // The handler has a stack of its own, for the fault may be that the main one is full.
  static std::array<char, size_t{1} << 17> stack;
  const stack_t alternate{.ss_sp = stack.data(), .ss_size = stack.size()};
  sigaltstack(&alternate, nullptr);
  mainProcess = getpid();
  struct sigaction action{};
  action.sa_handler = onFatalSignal;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT})
    sigaction(number, &action, nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  catchFatalSignals();
  // A file that outgrows its limit then fails like any other write.
  std::signal(SIGXFSZ, SIG_IGN);
  tilegauge::limitMemory(tilegauge::memoryAtHand());
  return static_cast<int>(tilegauge::cli::execute({argv + 1, argv + argc}));
}
