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

/// The child ends itself at the timeout, by the default action of SIGALRM.
void confine(pid_t parent, double timeoutSeconds) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  const rlimit noCore = {0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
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

class Child {
 public:
  Child(size_t task, double timeoutSeconds, const std::function<PointResult(size_t)>& work)
      : task_(task), timeoutSeconds_(timeoutSeconds), pipe_(openPipe()) {
    const pid_t parent = getpid();
    process_ = fork();
    if (process_ < 0)
      throw Unsupported({},
                        fmt::format("cannot start a process: {}; try fewer --jobs", std::strerror(errno)));
    if (process_ == 0) {
      confine(parent, timeoutSeconds);
      _exit(pipe_.writer.write(toRecord(attempt(work, task)) + '\n') ? 0 : 1);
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
  bool listen() { return pipe_.reader.readInto(reply_); }

  PointResult finish() {
    const int status = waitFor(std::exchange(process_, 0));
    if (reply_.ends_with('\n')) return fromRecord(Json::parse(reply_, ""));
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (signal == SIGALRM)
      return {Status::Timeout, fmt::format("no result within the --timeout of {} s", timeoutSeconds_)};
    if (signal == SIGKILL) return {Status::Crashed, "its process was killed, perhaps for lack of memory"};
    return {Status::Crashed,
            fmt::format("its process died: {}", signal == 0 ? "it ended early" : strsignal(signal))};
  }

 private:
  size_t task_;
  double timeoutSeconds_;
  Pipe pipe_;
  pid_t process_ = 0;
  std::string reply_;
};

}  // namespace

size_t usableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L);
}

void runInProcesses(std::span<const size_t> tasks, const BatchOptions& options,
                    const std::function<PointResult(size_t)>& work,
                    const std::function<void(size_t, PointResult)>& done) {
  const size_t jobs = options.jobs == 0 ? usableCores() : options.jobs;
  std::list<Child> children;
  while (!tasks.empty() || !children.empty()) {
    for (; !tasks.empty() && children.size() < jobs; tasks = tasks.subspan(1))
      children.emplace_back(tasks.front(), options.timeoutSeconds, work);
    std::vector<pollfd> pipes;
    pipes.reserve(children.size());
    for (const Child& child : children) pipes.push_back({child.descriptor(), POLLIN});
    if (TEMP_FAILURE_RETRY(poll(pipes.data(), pipes.size(), -1)) < 0)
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
}

}  // namespace tilegauge::driver
