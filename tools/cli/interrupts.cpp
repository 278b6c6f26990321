#include "tools/cli/interrupts.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

namespace tilegauge::cli {
namespace {

constexpr int64_t kSecond = 1'000'000'000;
/// `timeout` signals the process and then its group, and those two are one request.
constexpr int64_t kEcho = kSecond / 4;

/// In nanoseconds, and 0 before the first.
std::atomic<int64_t> interruptedAt = 0;
/// A child may hear of one interrupt twice, from the terminal and from its parent. It dies with the parent.
pid_t mainProcess = 0;
sem_t bell;

int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

void onInterrupt(int number) {
  int64_t first = 0;
  if (interruptedAt.compare_exchange_strong(first, now())) {
    sem_post(&bell);
  } else if (now() - first > kEcho && getpid() == mainProcess) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

}  // namespace

void catchInterrupts() {
  mainProcess = getpid();
  sem_init(&bell, 0, 0);
  struct sigaction action{};
  action.sa_handler = onInterrupt;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

bool isInterrupted() { return interruptedAt != 0; }

void doze(std::chrono::milliseconds time) {
  const int64_t end = now() + std::chrono::nanoseconds(time).count();
  const timespec deadline{end / kSecond, end % kSecond};
  sem_clockwait(&bell, CLOCK_MONOTONIC, &deadline);
}

void wake() { sem_post(&bell); }

}  // namespace tilegauge::cli
