#include "tools/driver/data/output.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>

#include "isa/base/error.h"
#include "tools/driver/data/npy.h"

namespace tilegauge::driver {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannotWrite(const std::string& path, std::error_code cause) {
  throw InputError({path}, "cannot write: " + cause.message());
}

std::error_code lastError() { return {errno, std::generic_category()}; }

/// A device, a pipe, or one of this process's descriptors, whatever that leads to.
bool isStream(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || path.starts_with("/dev/std") || path.starts_with("/dev/fd/");
}

/// Follows links, so that a link stays one.
fs::path targetOf(const std::string& path) {
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  if (!error) target = fs::weakly_canonical(target, error);
  if (error) cannotWrite(path, error);
  return target;
}

fs::path temporaryBeside(const fs::path& target) {
  return target.parent_path() / fmt::format(".tilegauge-{:08x}.tmp", std::random_device()());
}

std::error_code writeParts(const fs::path& path, const char* mode,
                           std::initializer_list<std::string_view> parts) {
  FILE* file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return lastError();
  std::error_code error;
  for (const std::string_view part : parts) {
    if (!error && !part.empty() && std::fwrite(part.data(), 1, part.size(), file) != part.size())
      error = lastError();
  }
  if (std::fclose(file) != 0 && !error) error = lastError();
  return error;
}

}  // namespace

void prepareOutput(const std::string& path, const std::vector<std::string>& inputs) {
  if (isStream(path)) return;
  std::error_code error;
  const fs::path target = targetOf(path);
  if (fs::exists(target, error)) {
    for (const std::string& input : inputs) {
      if (fs::equivalent(target, input, error))
        throw InputError({path}, "writing here would replace an input; choose another place for the output");
    }
    if (access(target.c_str(), W_OK) != 0) cannotWrite(path, lastError());
  }
  if (fs::is_directory(target, error) || !target.has_filename())
    cannotWrite(path, std::make_error_code(std::errc::is_a_directory));
  if (fs::create_directories(target.parent_path(), error); error) cannotWrite(path, error);
  const fs::path probe = temporaryBeside(target);
  if (error = writeParts(probe, "wbx", {}); error) cannotWrite(path, error);
  fs::remove(probe, error);
}

void writeFile(const std::string& path, std::initializer_list<std::string_view> parts) {
  if (isStream(path)) {
    if (const std::error_code error = writeParts(path, "ab", parts)) cannotWrite(path, error);
    return;
  }
  const fs::path target = targetOf(path);
  const fs::path temporary = temporaryBeside(target);
  std::error_code ignored;
  std::error_code error = writeParts(temporary, "wbx", parts);
  if (const fs::file_status old = fs::status(target, ignored); !error && fs::exists(old))
    fs::permissions(temporary, old.permissions(), ignored);
  if (!error) fs::rename(temporary, target, error);
  if (!error) return;
  fs::remove(temporary, ignored);
  cannotWrite(path, error);
}

void writeNpy(const std::string& path, const TensorType& type, const std::vector<std::byte>& data) {
  writeFile(path, {npyHeader(type), {reinterpret_cast<const char*>(data.data()), data.size()}});
}

}  // namespace tilegauge::driver
