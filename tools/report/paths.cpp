#include "tools/report/paths.h"

#include <algorithm>
#include <unordered_map>

namespace tilegauge::report {
namespace {

namespace fs = std::filesystem;

/// By what is left of each path.
using Tails = std::unordered_map<std::string, std::string>;

/// With none of the shared folders taken off, then one, and so on.
std::vector<Tails> tailsOf(const std::vector<std::string>& paths) {
  std::vector<size_t> lengths = {0};
  fs::path prefix;
  for (const fs::path& folder : commonFolder(paths))
    lengths.push_back(((prefix /= folder) / "").native().size());
  std::vector<Tails> all(lengths.size());
  for (const std::string& path : paths) {
    const std::string normal = fs::path(path).lexically_normal();
    for (size_t i = 0; i < lengths.size(); ++i)
      all[i].emplace(normal.substr(std::min(lengths[i], normal.size())), path);
  }
  return all;
}

}  // namespace

fs::path commonFolder(const std::vector<std::string>& paths) {
  fs::path common;
  for (const std::string& path : paths) {
    const fs::path folder = fs::path(path).lexically_normal().parent_path();
    const auto end = &path == paths.data() ? folder.end() : std::ranges::mismatch(folder, common).in1;
    fs::path shared;
    for (auto part = folder.begin(); part != end; ++part) shared /= *part;
    common = shared;
  }
  return common;
}

std::map<std::string, std::string> pairPaths(const std::vector<std::string>& from,
                                             const std::vector<std::string>& to) {
  const std::vector<Tails> sources = tailsOf(from);
  const std::vector<Tails> targets = tailsOf(to);
  std::map<std::string, std::string> best;
  for (const Tails& source : sources) {
    for (const Tails& target : targets) {
      std::map<std::string, std::string> pairs;
      for (const auto& [tail, path] : source) {
        if (target.contains(tail)) pairs[path] = target.at(tail);
      }
      if (pairs.size() > best.size()) best = std::move(pairs);
      if (!best.empty() && &source == sources.data() && &target == targets.data()) return best;
    }
  }
  return best;
}

}  // namespace tilegauge::report
