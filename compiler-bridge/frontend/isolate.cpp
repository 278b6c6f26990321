#include "compiler-bridge/frontend/isolate.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/Support/ErrorHandling.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <new>
#include <optional>
#include <system_error>

#include "isa/base/memory_limit.h"

namespace tilegauge::compiler {
namespace {

enum class Outcome : uint64_t { Done, BadInput, NoVerdict, OutOfMemory, Fatal, Fault };

/// The child's end of the pipe.
int replyPipe = -1;

/// Moves all `size` bytes with `read` or `write`.
template <typename Transfer, typename Byte>
bool transferAll(Transfer transfer, int pipe, Byte* bytes, size_t size) {
  while (size > 0) {
    const ssize_t moved = transfer(pipe, bytes, size);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    bytes += moved;
    size -= moved;
  }
  return true;
}

void sendNumber(uint64_t number) {
  transferAll(::write, replyPipe, reinterpret_cast<const char*>(&number), sizeof number);
}

std::optional<uint64_t> receiveNumber(int pipe) {
  uint64_t number = 0;
  if (!transferAll(::read, pipe, reinterpret_cast<char*>(&number), sizeof number)) return std::nullopt;
  return number;
}

[[noreturn]] void send(Outcome outcome, const Reply& reply) {
  sendNumber(static_cast<uint64_t>(outcome));
  sendNumber(reply.size());
  for (const std::string& field : reply) {
    sendNumber(field.size());
    transferAll(::write, replyPipe, field.data(), field.size());
  }
  _exit(0);
}

[[noreturn]] void sendError(Outcome outcome, const Error& error) {
  Reply reply = {error.what()};
  appendLocation(reply, error.where());
  send(outcome, reply);
}

std::optional<Outcome> receive(int pipe, Reply& reply) {
  const auto outcome = receiveNumber(pipe);
  const auto fields = receiveNumber(pipe);
  if (!outcome || !fields) return std::nullopt;
  for (uint64_t i = 0; i < *fields; ++i) {
    const auto size = receiveNumber(pipe);
    if (!size || !transferAll(::read, pipe, reply.emplace_back(*size, '\0').data(), *size))
      return std::nullopt;
  }
  return static_cast<Outcome>(*outcome);
}

void confine(const Isolation& isolation) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit noCore = {0, 0};
  const rlimit time = {isolation.cpuSeconds, isolation.cpuSeconds + 1};
  setrlimit(RLIMIT_CORE, &noCore);
  setrlimit(RLIMIT_CPU, &time);
  limitMemory(std::min(isolation.memoryBytes, memoryAtHand()));
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGXCPU}) {
    std::signal(signal, SIG_DFL);
  }
  if (!isolation.keepsOutput) {
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
  }
  llvm::remove_fatal_error_handler();
  llvm::remove_bad_alloc_error_handler();
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) { send(Outcome::Fatal, {reason}); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { send(Outcome::OutOfMemory, {}); });
  // MLIR is built without exceptions, so nothing in it could catch one or clean up after it.
  std::set_new_handler([] { send(Outcome::OutOfMemory, {}); });
}

[[noreturn]] void runChild(const Isolation& isolation, const std::function<Reply()>& work) {
  confine(isolation);
  try {
    send(Outcome::Done, work());
  } catch (const InputError& error) {
    sendError(Outcome::BadInput, error);
  } catch (const Unsupported& error) {
    sendError(Outcome::NoVerdict, error);
  } catch (const std::bad_alloc&) {
    send(Outcome::OutOfMemory, {});
  } catch (const std::exception& error) {
    send(Outcome::Fault, {error.what()});
  }
}

[[noreturn]] void throwForMemory(const Isolation& isolation) {
  throw Crashed(isolation.where,
                isolation.memoryBytes < memoryAtHand()
                    ? fmt::format("{} passed its limit of {} MiB of memory", isolation.activity,
                                  isolation.memoryBytes >> 20)
                    : fmt::format("{} needs more memory than this computer has", isolation.activity));
}

[[noreturn]] void throwForDeath(const Isolation& isolation, int status) {
  // Whoever read what it printed has left, which is to end this process as it would any other.
  if (isolation.keepsOutput && WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE) std::raise(SIGPIPE);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU) {
    throw Unsupported(isolation.where, fmt::format("{} passed its limit of {} s of processor time",
                                                   isolation.activity, isolation.cpuSeconds));
  }
  const char* cause = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it ended early";
  throw Crashed(isolation.where, fmt::format("{} crashed ({})", isolation.activity, cause));
}

}  // namespace

Reply runIsolated(const Isolation& isolation, const std::function<Reply()>& work) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  const pid_t child = fork();
  if (child == 0) {
    replyPipe = ends[1];
    runChild(isolation, work);
  }
  const int forkError = errno;
  close(ends[1]);
  Reply reply;
  const std::optional<Outcome> outcome = receive(ends[0], reply);
  close(ends[0]);
  if (child < 0) throw std::system_error(forkError, std::generic_category(), "fork");
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;

  if (!outcome) throwForDeath(isolation, status);
  switch (*outcome) {
    case Outcome::Done: break;
    case Outcome::BadInput: throw InputError(readLocation(reply, 1), reply[0]);
    case Outcome::NoVerdict: throw Unsupported(readLocation(reply, 1), reply[0]);
    case Outcome::OutOfMemory: throwForMemory(isolation);
    case Outcome::Fatal:
      throw Crashed(isolation.where, fmt::format("{} failed: {}", isolation.activity,
                                                 reply[0].substr(0, reply[0].find('\n'))));
    case Outcome::Fault: throw std::runtime_error(reply[0]);
  }
  return reply;
}

void appendLocation(Reply& reply, const Location& location) {
  reply.insert(reply.end(), {location.file, std::to_string(location.line), std::to_string(location.column)});
}

Location readLocation(const Reply& reply, size_t first) {
  return {reply[first], static_cast<uint32_t>(std::stoul(reply[first + 1])),
          static_cast<uint32_t>(std::stoul(reply[first + 2]))};
}

}  // namespace tilegauge::compiler
