#pragma once

#include <functional>
#include <map>
#include <utility>
#include <vector>

namespace tilegauge::report {

/// Rows of equal size keep their order. (The stable_sort of libstdc++ 12 warns under clang.)
template <typename Row, typename Size>
void putLargestFirst(std::vector<Row>& rows, Size size) {
  std::multimap<double, Row, std::greater<>> ordered;
  for (Row& row : rows) {
    const double key = std::invoke(size, row);
    ordered.emplace(key, std::move(row));
  }
  rows.clear();
  for (auto& [key, row] : ordered) rows.push_back(std::move(row));
}

}  // namespace tilegauge::report
