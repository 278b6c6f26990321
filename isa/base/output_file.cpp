#include "isa/base/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <chrono>
#include <csignal>
#include <cstring>
#include <optional>
#include <random>
#include <thread>
#include <tuple>
#include <utility>

#include "isa/base/error.h"
#include "isa/base/named_pipe.h"

namespace tilegauge {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBufferBytes = size_t{1} << 18;
/// As many as Linux follows.
constexpr int kMostLinks = 40;
constexpr const char* kOwnDescriptors = "/proc/self/fd";

[[noreturn]] void cannotWrite(const std::string& path, int code) {
  throw InputError({path}, fmt::format("cannot write: {}", std::strerror(code)));
}

std::optional<int> ownDescriptor(const fs::path& path) {
  std::error_code ignored;
  if (!fs::equivalent(path.parent_path(), kOwnDescriptors, ignored)) return std::nullopt;
  const std::string name = path.filename();
  int number = -1;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

/// Goes through links, even to a file that does not exist yet, but not past a descriptor.
fs::path follow(const std::string& path) {
  if (path.empty() || path.find('\0') != std::string::npos) cannotWrite(path, ENOENT);
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  for (int links = 0; !error; ++links) {
    std::error_code absent;
    if (ownDescriptor(target) || !fs::is_symlink(target, absent)) return target;
    if (links == kMostLinks) cannotWrite(path, ELOOP);
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  cannotWrite(path, error.value());
}

fs::path hiddenBeside(const fs::path& target) {
  std::random_device random;
  return target.parent_path() / fmt::format(".tilegauge-{:08x}{:08x}.tmp", random(), random());
}

/// As far as this user and this file system allow.
void inheritAccess(int descriptor, const fs::path& old, const struct stat& status) {
  if (fchown(descriptor, status.st_uid, status.st_gid) != 0)
    std::ignore = fchown(descriptor, static_cast<uid_t>(-1), status.st_gid);
  fchmod(descriptor, status.st_mode & ACCESSPERMS);
  constexpr const char* kAccessList = "system.posix_acl_access";
  std::string list(size_t{1} << 12, '\0');
  const ssize_t size = getxattr(old.c_str(), kAccessList, list.data(), list.size());
  if (size > 0) fsetxattr(descriptor, kAccessList, list.data(), size, 0);
}

/// A file that is mounted on its own, as containers do, cannot be renamed over.
bool isMountPoint(const fs::path& file) {
  struct statx status{};
  return statx(AT_FDCWD, file.c_str(), 0, 0, &status) == 0 &&
         (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

/// Opening a named pipe in the plain way would wait for ever for a reader.
int openInPlace(const std::string& path) {
  using Clock = std::chrono::steady_clock;
  std::error_code ignored;
  const bool isPipe = fs::is_fifo(path, ignored);
  for (const auto end = Clock::now() + std::chrono::seconds(kSecondsForPipe); Clock::now() < end;) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (descriptor >= 0 || errno != ENXIO || !isPipe) return descriptor;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw Unsupported({path}, fmt::format("nothing has opened this pipe for reading within the limit of {} s",
                                        kSecondsForPipe));
}

class HeldSignals {
 public:
  HeldSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

fs::path OutputFile::targetOf(const std::string& path) {
  const fs::path target = follow(path);
  std::error_code ignored;
  return ownDescriptor(target) || fs::is_other(path, ignored) ? fs::path() : target;
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)), target_(targetOf(path_)) {
  if (!target_.empty()) {
    create();
  } else if (const std::optional<int> own = ownDescriptor(follow(path_))) {
    // Opening it anew would write at an offset of its own, and fails for a socket.
    descriptor_ = fcntl(*own, F_DUPFD_CLOEXEC, 0);
  } else {
    descriptor_ = openInPlace(path_);
  }
  if (descriptor_ < 0) cannotWrite(path_, errno);
}

void OutputFile::create() {
  struct stat old{};
  replaces_ = stat(target_.c_str(), &old) == 0;
  if (!replaces_ && errno != ENOENT) cannotWrite(path_, errno);
  if (!target_.has_filename() || S_ISDIR(old.st_mode)) cannotWrite(path_, EISDIR);
  if (replaces_ && faccessat(AT_FDCWD, target_.c_str(), W_OK, AT_EACCESS) != 0) cannotWrite(path_, errno);
  if (replaces_ && isMountPoint(target_))
    throw InputError({path_}, "cannot write: a mounted file cannot be replaced as a whole; mount its folder");

  const mode_t mode = replaces_ ? S_IRUSR | S_IWUSR : DEFFILEMODE;
  if (access(kOwnDescriptors, X_OK) == 0)
    descriptor_ = open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  if (descriptor_ < 0) {
    staged_ = hiddenBeside(target_);
    descriptor_ = open(staged_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
  }
  if (descriptor_ >= 0 && replaces_) inheritAccess(descriptor_, target_, old);
}

OutputFile::OutputFile(OutputFile&& other) noexcept { *this = std::move(other); }

OutputFile& OutputFile::operator=(OutputFile&& other) noexcept {
  discard();
  path_ = std::move(other.path_);
  target_ = std::move(other.target_);
  staged_ = std::exchange(other.staged_, {});
  buffer_ = std::move(other.buffer_);
  descriptor_ = std::exchange(other.descriptor_, -1);
  error_ = other.error_;
  replaces_ = other.replaces_;
  isFinished_ = other.isFinished_;
  return *this;
}

OutputFile::~OutputFile() { discard(); }

void OutputFile::discard() {
  if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
  if (!staged_.empty()) unlink(std::exchange(staged_, {}).c_str());
}

void OutputFile::fail(int code) {
  error_ = code;
  discard();
  cannotWrite(path_, code);
}

void OutputFile::send(std::string_view bytes) {
  if (error_ != 0) fail(error_);
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count > 0) {
      bytes.remove_prefix(count);
    } else if (count < 0 && errno == EAGAIN) {
      pollfd reader{.fd = descriptor_, .events = POLLOUT};
      poll(&reader, 1, -1);
    } else if (count == 0 || errno != EINTR) {
      fail(count == 0 ? ENOSPC : errno);
    }
  }
}

void OutputFile::write(std::string_view bytes) {
  if (isFinished_) throw std::logic_error("a finished file is written to");
  if (buffer_.size() + bytes.size() > kBufferBytes) {
    send(buffer_);
    buffer_.clear();
  }
  if (bytes.size() > kBufferBytes) {
    send(bytes);
  } else {
    buffer_ += bytes;
  }
}

void OutputFile::finish(bool freesDescriptor) {
  send(std::exchange(buffer_, {}));
  // An old file goes only for bytes that are on the disk. Network file systems report a full one here.
  if (!std::exchange(isFinished_, true) && replaces_ && fdatasync(descriptor_) != 0 && errno != EINVAL)
    fail(errno);
  if (freesDescriptor) giveName(/*mayTakeTarget=*/false);
}

void OutputFile::giveName(bool mayTakeTarget) {
  if (descriptor_ < 0) return;
  if (!target_.empty() && staged_.empty()) {
    const std::string source = fmt::format("{}/{}", kOwnDescriptors, descriptor_);
    const auto link = [&](const fs::path& name) {
      if (linkat(AT_FDCWD, source.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) return false;
      staged_ = name;
      return true;
    };
    if (!(mayTakeTarget && link(target_)) && !link(hiddenBeside(target_))) fail(errno);
  }
  if (close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) fail(errno);
}

void OutputFile::commit(std::span<OutputFile> files) {
  for (OutputFile& file : files) file.finish();
  const HeldSignals held;
  try {
    // A name takes room too, so all have one before an old file goes.
    for (OutputFile& file : files) file.giveName(/*mayTakeTarget=*/true);
    for (OutputFile& file : files) {
      if (!file.staged_.empty() && rename(file.staged_.c_str(), file.target_.c_str()) != 0) file.fail(errno);
      file.staged_.clear();
    }
  } catch (const InputError&) {
    for (OutputFile& file : files) file.discard();
    throw;
  }
}

}  // namespace tilegauge
