#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

// Each function throws InputError, naming the path, where it cannot write.
namespace tilegauge {

/// A file that is written piece by piece, and takes its path only once it is whole. Until then the path keeps
/// what it had, whatever ends the process. An older file hands on its owner and permissions, and a symbolic
/// link stays one. A device, a pipe or a descriptor such as /dev/stdout is written in place.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(OutputFile&& other) noexcept;
  OutputFile& operator=(OutputFile&& other) noexcept;
  /// Discards what was not committed.
  ~OutputFile();

  void write(std::string_view bytes);

  /// Ends the writing, so that a full disk shows now. With `freesDescriptor` the bytes wait under a hidden
  /// name, which a kill leaves behind.
  void finish(bool freesDescriptor = false);

  void commit() { commit({this, 1}); }

  /// Replaces none of the files unless all are whole. No signal that can wait comes between them.
  static void commit(std::span<OutputFile> files);

  /// The file that `path` leads to, which need not exist. Empty for what is written in place.
  static std::filesystem::path targetOf(const std::string& path);

 private:
  void create();
  void send(std::string_view bytes);
  void giveName(bool mayTakeTarget);
  [[noreturn]] void fail(int code);
  void discard();

  std::string path_;
  std::filesystem::path target_;
  /// The name of the bytes until they are committed. Most file systems need none while they are written.
  std::filesystem::path staged_;
  std::string buffer_;
  int descriptor_ = -1;
  /// The first error. A file that lacks a piece must not be committed by a caller that went on.
  int error_ = 0;
  bool replaces_ = false;
  bool isFinished_ = false;
};

}  // namespace tilegauge
