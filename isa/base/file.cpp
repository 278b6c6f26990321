#include "isa/base/file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "isa/base/error.h"

namespace tilegauge {

std::string readFile(const std::string& path, uint64_t limit, const Location& namedAt) {
  const auto unreadable = [&](int code) {
    if (namedAt.file.empty()) return InputError({path}, fmt::format("cannot read: {}", std::strerror(code)));
    return InputError(namedAt, fmt::format("cannot read '{}': {}", path, std::strerror(code)));
  };
  const auto tooLong = [&] {
    return Unsupported({path}, fmt::format("the file is longer than the limit of {} MiB", limit >> 20));
  };
  if (path.find('\0') != std::string::npos) throw unreadable(ENOENT);
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw unreadable(errno);

  std::string bytes;
  std::error_code notRegular;
  if (const uint64_t size = std::filesystem::file_size(path, notRegular); !notRegular) {
    if (size > limit) throw tooLong();
    bytes.reserve(size);
  }
  std::string chunk(size_t{1} << 16, '\0');
  while (std::feof(file.get()) == 0) {
    const size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get());
    if (std::ferror(file.get()) != 0) throw unreadable(errno);
    if (bytes.size() + count > limit) throw tooLong();
    bytes.append(chunk, 0, count);
  }
  return bytes;
}

std::string resolvePath(const std::string& folder, const std::string& path) {
  const std::filesystem::path asWritten = std::filesystem::path(folder) / path;
  std::string slashed = path;
  std::ranges::replace(slashed, '\\', '/');
  const std::filesystem::path fromWindows = std::filesystem::path(folder) / slashed;
  std::error_code ignored;
  return !exists(asWritten, ignored) && exists(fromWindows, ignored) ? fromWindows : asWritten;
}

std::string folderOf(const std::string& path) { return std::filesystem::path(path).parent_path(); }

}  // namespace tilegauge
