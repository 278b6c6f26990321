#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>
#include <string>

#include "isa/base/error.h"

namespace tilegauge {

/// An empty folder that is the current one while this lives.
class Scratch {
 public:
  Scratch() {
    std::string path = std::filesystem::temp_directory_path() / "tilegauge-test-XXXXXX";
    if (mkdtemp(path.data()) == nullptr) throw std::runtime_error("cannot make " + path);
    folder_ = path;
    std::filesystem::current_path(folder_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::filesystem::current_path(previous_);
    std::filesystem::remove_all(folder_);
  }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  std::filesystem::path folder_;
};

inline void put(const std::filesystem::path& path, const std::string& bytes) {
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
}

inline std::string contentsOf(const std::filesystem::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

/// "place: message" for an InputError, the same after "unsupported: " for Unsupported, or "accepted".
inline std::string refusalOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return toString(error.where()) + ": " + error.what();
  } catch (const Unsupported& error) {
    return "unsupported: " + toString(error.where()) + ": " + error.what();
  }
  return "accepted";
}

}  // namespace tilegauge
