#include "sim/stalls.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <tuple>

namespace tilegauge::sim {

std::vector<Cycle> apportion(std::span<const uint64_t> weights, Cycle total) {
  using Wide = unsigned __int128;
  std::vector<Cycle> shares(weights.size());
  const Wide sum = std::accumulate(weights.begin(), weights.end(), Wide{0});
  if (sum == 0) return shares;

  std::vector<size_t> order(weights.size());
  Cycle left = total;
  for (size_t i = 0; i < weights.size(); ++i) {
    shares[i] = static_cast<Cycle>(Wide{weights[i]} * total / sum);
    left -= shares[i];
    order[i] = i;
  }
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(sum - Wide{weights[i]} * total % sum, i); });
  for (size_t i = 0; i < left; ++i) ++shares[order[i]];
  return shares;
}

std::vector<Stall> averageStalls(std::span<const std::string_view> reasons, std::span<const uint64_t> charged,
                                 std::string_view rest, uint64_t units, Cycle cycles) {
  std::vector<uint64_t> weights(charged.begin(), charged.end());
  const uint64_t sum = std::accumulate(weights.begin(), weights.end(), uint64_t{0});
  if (sum > units * cycles) throw std::logic_error("more cycles were charged than have passed");
  weights.push_back(units * cycles - sum);

  const std::vector<Cycle> shares = apportion(weights, cycles);
  std::vector<Stall> stalls;
  for (size_t i = 0; i < shares.size(); ++i) {
    if (shares[i] > 0) stalls.push_back({std::string(i < reasons.size() ? reasons[i] : rest), shares[i]});
  }
  std::ranges::sort(stalls, [](const Stall& a, const Stall& b) {
    return std::tie(b.cycles, a.reason) < std::tie(a.cycles, b.reason);
  });
  return stalls;
}

std::vector<LineCycles> slowestLines(const LineWeights& byLine, Cycle cycles) {
  constexpr size_t kMostLines = 40;
  std::vector<LineCycles> lines;
  std::vector<uint64_t> weights;
  for (const auto& [line, weight] : byLine) {
    lines.push_back({.location = {line.first, line.second}});
    weights.push_back(weight);
  }
  const std::vector<Cycle> shares = apportion(weights, cycles);
  for (size_t i = 0; i < lines.size(); ++i) lines[i].cycles = shares[i];
  std::erase_if(lines, [](const LineCycles& line) { return line.cycles == 0; });
  std::ranges::sort(lines, [](const LineCycles& a, const LineCycles& b) {
    return std::tie(b.cycles, a.location.file, a.location.line) <
           std::tie(a.cycles, b.location.file, b.location.line);
  });
  lines.resize(std::min(lines.size(), kMostLines));
  return lines;
}

}  // namespace tilegauge::sim
