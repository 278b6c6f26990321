#include "isa/base/memory_limit.h"

#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <map>

namespace tilegauge {
namespace {

constexpr uint64_t kUnlimited = std::numeric_limits<uint64_t>::max();

/// The lines such as "MemTotal: 16 kB" of a file, in bytes.
std::map<std::string, uint64_t> readSizes(const std::string& path) {
  std::map<std::string, uint64_t> sizes;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const size_t colon = line.find(':');
    if (colon != std::string::npos && line.ends_with(" kB"))
      sizes[line.substr(0, colon)] = std::strtoull(&line[colon + 1], nullptr, 10) << 10;
  }
  return sizes;
}

/// The least limit of the groups that hold this process, in either version of control groups.
uint64_t limitOfGroups(const std::string& root) {
  uint64_t least = kUnlimited;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool isUnified = line.starts_with("0::/");
    const size_t slash = line.find('/');
    if (!isUnified && line.find(":memory:/") == std::string::npos) continue;
    const std::filesystem::path mount = root + (isUnified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory");
    for (std::filesystem::path group = line.substr(slash + 1);; group = group.parent_path()) {
      std::ifstream file(mount / group / (isUnified ? "memory.max" : "memory.limit_in_bytes"));
      if (uint64_t limit = 0; file >> limit) least = std::min(least, limit);
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

}  // namespace

uint64_t memoryAtHand(const std::string& root) {
  std::map<std::string, uint64_t> sizes = readSizes(root + "/proc/meminfo");
  const uint64_t free = std::max(sizes["MemAvailable"] + sizes["SwapFree"], sizes["MemTotal"] / 2);
  return std::min(free == 0 ? kUnlimited : free, limitOfGroups(root));
}

void limitMemory(uint64_t moreBytes) {
  const uint64_t held = readSizes("/proc/self/status")["VmData"];
  rlimit limit{};
  if (held == 0 || moreBytes > kUnlimited - held || getrlimit(RLIMIT_DATA, &limit) != 0) return;
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_cur, held + moreBytes);
  setrlimit(RLIMIT_DATA, &limit);
}

}  // namespace tilegauge
