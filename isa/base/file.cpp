#include "isa/base/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "isa/base/error.h"
#include "isa/base/named_pipe.h"

namespace tilegauge {
namespace {

[[noreturn]] void cannotRead(const std::string& path, const Location& namedAt, int code) {
  if (namedAt.file.empty()) throw InputError({path}, fmt::format("cannot read: {}", std::strerror(code)));
  throw InputError(namedAt, fmt::format("cannot read '{}': {}", path, std::strerror(code)));
}

std::string readAll(FILE* file, uint64_t limit, const std::string& path, const Location& namedAt) {
  struct stat status{};
  const uint64_t size = fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
  const auto admit = [&](uint64_t bytes) {
    if (bytes > limit)
      throw Unsupported({path}, fmt::format("the file is longer than the limit of {} MiB", limit >> 20));
  };
  admit(size);
  std::string bytes;
  bytes.reserve(size);
  std::string chunk(size_t{1} << 16, '\0');
  while (std::feof(file) == 0) {
    const size_t count = std::fread(chunk.data(), 1, chunk.size(), file);
    if (std::ferror(file) != 0) cannotRead(path, namedAt, errno);
    admit(bytes.size() + count);
    bytes.append(chunk, 0, count);
  }
  return bytes;
}

/// Opening a named pipe in the plain way would wait for ever for a writer.
void awaitWriter(FILE* pipe, const std::string& path) {
  pollfd data{.fd = fileno(pipe), .events = POLLIN};
  if (TEMP_FAILURE_RETRY(poll(&data, 1, kSecondsForPipe * 1000)) != 0) return;
  // A writer that is still silent makes the read fail, where no writer is an end of file.
  const int first = std::fgetc(pipe);
  if (std::feof(pipe) != 0) {
    throw Unsupported({path}, fmt::format("nothing has opened this pipe for writing within the limit of {} s",
                                          kSecondsForPipe));
  }
  std::clearerr(pipe);
  std::ungetc(first, pipe);
}

}  // namespace

std::string readFile(const std::string& path, uint64_t limit, const Location& namedAt) {
  if (path.find('\0') != std::string::npos) cannotRead(path, namedAt, ENOENT);
  const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
  if (descriptor < 0) cannotRead(path, namedAt, errno);
  const std::unique_ptr<FILE, int (*)(FILE*)> file(fdopen(descriptor, "rb"), std::fclose);
  if (!file) cannotRead(path, namedAt, errno);
  std::error_code ignored;
  if (std::filesystem::is_fifo(path, ignored)) awaitWriter(file.get(), path);
  fcntl(descriptor, F_SETFL, 0);
  return readAll(file.get(), limit, path, namedAt);
}

std::string readStandardInput(uint64_t limit) { return readAll(stdin, limit, "<stdin>", {}); }

std::string resolvePath(const std::string& folder, const std::string& path) {
  const std::filesystem::path asWritten = std::filesystem::path(folder) / path;
  std::string slashed = path;
  std::ranges::replace(slashed, '\\', '/');
  const std::filesystem::path fromWindows = std::filesystem::path(folder) / slashed;
  std::error_code ignored;
  return !exists(asWritten, ignored) && exists(fromWindows, ignored) ? fromWindows : asWritten;
}

std::string extensionOf(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return extension;
}

std::string folderOf(const std::string& path) { return std::filesystem::path(path).parent_path(); }

}  // namespace tilegauge
