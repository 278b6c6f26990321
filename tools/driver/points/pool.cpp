#include "tools/driver/points/pool.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstring>
#include <list>
#include <new>
#include <string>
#include <system_error>
#include <vector>

#include "isa/base/error.h"
#include "tools/driver/points/descriptor.h"

namespace tilegauge::driver {
namespace {

using Status = PointResult::Status;
using Clock = std::chrono::steady_clock;
using Work = std::function<void(size_t, const Send&)>;

constexpr int kTickMilliseconds = 100;
/// For a child to wind up in. One that is compiling never does, so it must be short.
constexpr std::chrono::milliseconds kGrace(700);

/// The child ends itself at the timeout, by the default action of SIGALRM.
void confine(pid_t parent, double timeoutSeconds) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  const rlimit noCore = {0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGALRM, SIG_DFL);
  const auto microseconds = static_cast<long>(std::ceil(timeoutSeconds * 1e6));
  const itimerval timer{.it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

PointResult attempt(const std::function<PointResult(size_t)>& work, size_t task) noexcept {
  try {
    return work(task);
  } catch (const InputError& error) {
    return {Status::BadInput, error.what(), error.where()};
  } catch (const Unsupported& error) {
    return {Status::Unsupported, error.what(), error.where()};
  } catch (const std::bad_alloc&) {
    return {Status::Crashed, "this computer's memory has run out; try fewer --jobs"};
  } catch (const std::exception& error) {
    return {Status::Crashed, fmt::format("a fault of tilegauge, not of your input: {}", error.what())};
  }
}

/// Each message has its size in front.
[[noreturn]] void serve(const Descriptor& pipe, size_t task, const Work& work) noexcept {
  work(task, [&](std::string_view message) {
    const size_t size = message.size();
    if (!pipe.write({reinterpret_cast<const char*>(&size), sizeof size}) || !pipe.write(message)) _exit(1);
  });
  _exit(0);
}

class Child {
 public:
  Child(size_t task, double timeoutSeconds, const Work& work)
      : task_(task), timeoutSeconds_(timeoutSeconds), pipe_(openPipe()) {
    const pid_t parent = getpid();
    process_ = fork();
    if (process_ < 0)
      throw Unsupported({},
                        fmt::format("cannot start a process: {}; try fewer --jobs", std::strerror(errno)));
    if (process_ == 0) {
      confine(parent, timeoutSeconds);
      serve(pipe_.writer, task, work);
    }
    pipe_.writer.close();
  }

  ~Child() {
    if (process_ <= 0) return;
    kill(process_, SIGKILL);
    waitFor(process_);
  }

  size_t task() const { return task_; }
  int descriptor() const { return pipe_.reader.number(); }

  /// False once it has said all.
  bool listen() {
    const bool hasMore = pipe_.reader.readInto(heard_);
    for (size_t size = 0; heard_.size() >= sizeof size; heard_.erase(0, sizeof size + size)) {
      std::memcpy(&size, heard_.data(), sizeof size);
      if (heard_.size() - sizeof size < size) break;
      reply_ = heard_.substr(sizeof size, size);
    }
    return hasMore;
  }

  void stop(int signal) {
    isStopped_ = true;
    kill(process_, signal);
  }

  Ending finish() {
    const int status = waitFor(std::exchange(process_, 0));
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    Ending ending{Ending::Kind::Died, std::move(reply_), "",
                  std::chrono::duration<double>(Clock::now() - start_).count()};
    if (status == 0 && !ending.reply.empty()) {
      ending.kind = Ending::Kind::Finished;
    } else if (isStopped_) {
      ending.kind = Ending::Kind::Stopped;
    } else if (signal == SIGALRM) {
      ending.kind = Ending::Kind::TimedOut;
      ending.cause = describeTimeout(timeoutSeconds_);
    } else {
      ending.cause = signal == SIGKILL ? "its process was killed, perhaps for lack of memory"
                                       : fmt::format("its process died: {}",
                                                     signal == 0 ? "it ended early" : strsignal(signal));
    }
    return ending;
  }

 private:
  size_t task_;
  double timeoutSeconds_;
  Pipe pipe_;
  pid_t process_ = 0;
  Clock::time_point start_ = Clock::now();
  std::string heard_;
  std::string reply_;
  bool isStopped_ = false;
};

/// Waits a tick at most, and hands over those that have ended.
void attend(std::list<Child>& children, const std::function<void(size_t, Ending)>& done) {
  std::vector<pollfd> pipes;
  pipes.reserve(children.size());
  for (const Child& child : children) pipes.push_back({child.descriptor(), POLLIN});
  if (poll(pipes.data(), pipes.size(), kTickMilliseconds) < 0 && errno != EINTR)
    throw std::system_error(errno, std::generic_category(), "poll");
  auto child = children.begin();
  for (const pollfd& pipe : pipes) {
    if (pipe.revents == 0 || child->listen()) {
      ++child;
      continue;
    }
    done(child->task(), child->finish());
    child = children.erase(child);
  }
}

}  // namespace

size_t usableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L);
}

std::string describeTimeout(double seconds) {
  return fmt::format("no result within the --timeout of {} s", seconds);
}

void runPool(std::span<const size_t> tasks, const PoolOptions& options, const Work& work,
             const std::function<void(size_t, Ending)>& done) {
  const size_t jobs = options.jobs == 0 ? usableCores() : options.jobs;
  std::list<Child> children;
  while ((!tasks.empty() || !children.empty()) && (!options.proceed || options.proceed())) {
    for (; !tasks.empty() && children.size() < jobs; tasks = tasks.subspan(1))
      children.emplace_back(tasks.front(), options.timeoutSeconds, work);
    attend(children, done);
  }
  for (const int signal : {SIGTERM, SIGKILL}) {
    for (Child& child : children) child.stop(signal);
    const Clock::time_point deadline = Clock::now() + kGrace;
    while (!children.empty() && (signal == SIGKILL || Clock::now() < deadline)) attend(children, done);
  }
}

void runInProcesses(std::span<const size_t> tasks, const BatchOptions& options,
                    const std::function<PointResult(size_t)>& work,
                    const std::function<void(size_t, PointResult)>& done) {
  runPool(
      tasks, {options.jobs, options.timeoutSeconds},
      [&](size_t task, const Send& send) { send(toRecord(attempt(work, task))); },
      [&](size_t task, const Ending& ending) {
        if (!ending.reply.empty()) return done(task, fromRecord(Json::parse(ending.reply, "")));
        done(task, {ending.kind == Ending::Kind::TimedOut ? Status::Timeout : Status::Crashed, ending.cause});
      });
}

}  // namespace tilegauge::driver
