#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace tilegauge::report {

/// The deepest folder that holds all of them, by their spelling.
std::filesystem::path commonFolder(const std::vector<std::string>& paths);

/// For each path of `from` that has a twin in `to`, the twin. Where no path is in both, the lists may come
/// from two copies of one tree, and leading folders that all of a list share are passed over.
std::map<std::string, std::string> pairPaths(const std::vector<std::string>& from,
                                             const std::vector<std::string>& to);

}  // namespace tilegauge::report
