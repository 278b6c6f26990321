#include "tools/driver/data/output.h"

#include <sys/resource.h>

#include <filesystem>

#include "isa/base/error.h"
#include "tools/driver/data/npy.h"

namespace tilegauge::driver {
namespace {

namespace fs = std::filesystem;

/// A file without a name lives only while it is open.
size_t descriptorsToSpare() {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur / 2 : 0;
}

}  // namespace

void prepareOutput(const std::string& path, const std::vector<std::string>& inputs) {
  const fs::path target = OutputFile::targetOf(path);
  // Opening a pipe would wait for its reader, and closing it would end what that reads.
  if (target.empty()) return;
  std::error_code error;
  if (target.has_filename()) fs::create_directories(target.parent_path(), error);
  if (error) throw InputError({path}, "cannot write: " + error.message());
  for (const std::string& input : inputs) {
    if (fs::equivalent(target, input, error))
      throw InputError({path}, "writing here would replace an input; choose another place for the output");
  }
  const OutputFile probe(path);
}

void writeFile(const std::string& path, std::initializer_list<std::string_view> parts) {
  OutputSet files;
  files.add(path, parts);
  files.commit();
}

void writeNpy(const std::string& path, const TensorType& type, const std::vector<std::byte>& data) {
  OutputSet files;
  files.addNpy(path, type, data);
  files.commit();
}

void OutputSet::add(const std::string& path, std::initializer_list<std::string_view> parts) {
  OutputFile& file = files_.emplace_back(path);
  for (const std::string_view part : parts) file.write(part);
  file.finish(/*freesDescriptor=*/files_.size() > descriptorsToSpare());
}

void OutputSet::addNpy(const std::string& path, const TensorType& type, const std::vector<std::byte>& data) {
  add(path, {npyHeader(type), {reinterpret_cast<const char*>(data.data()), data.size()}});
}

}  // namespace tilegauge::driver
