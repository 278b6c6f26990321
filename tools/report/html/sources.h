#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace tilegauge::report {

/// The source text that a page may show. A program can name any path in its locations, and pages get
/// published. So only the files that the job has read are opened, and plain source files in the very folders
/// of its programs and workloads.
class Sources {
 public:
  explicit Sources(const std::vector<std::string>& filesRead = {});

  /// One that the job has read.
  void addFile(const std::string& path);
  /// For an input that is no file.
  void add(const std::string& name, std::string bytes);

  /// Counted from 1, without its end, and cut short if it is very long. Empty if it is not to be had.
  std::optional<std::string> lineOf(const std::string& file, uint32_t line) const;

 private:
  struct Text {
    std::string bytes;
    std::vector<size_t> lineStarts;
  };

  static Text split(std::string bytes, const std::string& name);
  /// Empty if it may not be shown.
  std::string find(const std::string& file) const;

  std::set<std::string> filesRead_;
  /// Of the programs and workloads among them.
  std::set<std::string> folders_;
  mutable std::map<std::string, Text> texts_;
};

}  // namespace tilegauge::report
