#include "isa/base/file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "isa/base/error.h"

namespace tilegauge {
namespace {

[[noreturn]] void cannotRead(const std::string& path, const Location& namedAt, int code) {
  if (namedAt.file.empty()) throw InputError({path}, fmt::format("cannot read: {}", std::strerror(code)));
  throw InputError(namedAt, fmt::format("cannot read '{}': {}", path, std::strerror(code)));
}

/// `size` is 0 where it is not known beforehand.
std::string readAll(FILE* file, uint64_t size, uint64_t limit, const std::string& path,
                    const Location& namedAt) {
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

}  // namespace

std::string readFile(const std::string& path, uint64_t limit, const Location& namedAt) {
  if (path.find('\0') != std::string::npos) cannotRead(path, namedAt, ENOENT);
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) cannotRead(path, namedAt, errno);
  std::error_code notRegular;
  const uint64_t size = std::filesystem::file_size(path, notRegular);
  return readAll(file.get(), notRegular ? 0 : size, limit, path, namedAt);
}

std::string readStandardInput(uint64_t limit) { return readAll(stdin, 0, limit, "<stdin>", {}); }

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
