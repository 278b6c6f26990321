#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "isa/base/output_file.h"
#include "isa/base/tensor.h"

// Each function throws InputError, naming the path, where it cannot write.
namespace tilegauge::driver {

using tilegauge::OutputFile;

/// Makes the folders on the way, and makes sure that the file can be written and is none of `inputs`.
/// It leaves the file as it is, so it can be called before a long run.
void prepareOutput(const std::string& path, const std::vector<std::string>& inputs);

/// A reader sees the old file or the whole new one. A device or a pipe is written in place.
void writeFile(const std::string& path, std::initializer_list<std::string_view> parts);

void writeNpy(const std::string& path, const TensorType& type, const std::vector<std::byte>& data);

/// Files that belong together. None replaces an old one until all are whole.
class OutputSet {
 public:
  void add(const std::string& path, std::initializer_list<std::string_view> parts);
  void addNpy(const std::string& path, const TensorType& type, const std::vector<std::byte>& data);
  void commit() { OutputFile::commit(files_); }

 private:
  std::vector<OutputFile> files_;
};

}  // namespace tilegauge::driver
