#include "isa/ptx/analysis/flow_order.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <numeric>
#include <optional>

namespace tilegauge::ptx {
namespace {

using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS>;

/// Deeper loops are not told apart, which costs their lanes only an earlier meeting.
constexpr int kDeepestLoop = 64;

/// Bourdoncle's weak topological order: sort the strong components, then those inside each without its
/// header.
class Orderer {
 public:
  explicit Orderer(const Kernel& kernel)
      : kernel_(kernel), places_(kernel.segments.size()), vertexOf_(kernel.segments.size()) {}

  std::vector<FlowPlace> run() && {
    for (const Routine& routine : kernel_.routines) {
      std::vector<uint32_t> segments(routine.endSegment - routine.firstSegment);
      std::iota(segments.begin(), segments.end(), routine.firstSegment);
      order(segments, std::nullopt, 0);
    }
    return std::move(places_);
  }

 private:
  Graph graphOf(const std::vector<uint32_t>& segments, std::optional<uint32_t> header) {
    for (uint32_t vertex = 0; vertex < segments.size(); ++vertex) vertexOf_[segments[vertex]] = vertex;
    Graph graph(segments.size());
    for (const uint32_t from : segments) {
      for (const uint32_t to : kernel_.segments[from].successors) {
        const bool isInside = vertexOf_[to] < segments.size() && segments[vertexOf_[to]] == to;
        if (isInside && to != header) boost::add_edge(vertexOf_[from], vertexOf_[to], graph);
      }
    }
    return graph;
  }

  void order(const std::vector<uint32_t>& segments, std::optional<uint32_t> header, int depth) {
    const Graph graph = graphOf(segments, header);
    std::vector<uint32_t> componentOf(segments.size());
    const size_t count = boost::strong_components(graph, componentOf.data());
    std::vector<std::vector<uint32_t>> members(count);
    std::vector<std::optional<uint32_t>> entered(count);
    std::vector<bool> isLoop(count);
    for (uint32_t vertex = 0; vertex < segments.size(); ++vertex)
      members[componentOf[vertex]].push_back(segments[vertex]);
    for (const auto edge : boost::make_iterator_range(boost::edges(graph))) {
      const size_t to = boost::target(edge, graph);
      if (componentOf[boost::source(edge, graph)] == componentOf[to]) {
        isLoop[componentOf[to]] = true;
      } else if (!entered[componentOf[to]]) {
        entered[componentOf[to]] = segments[to];
      }
    }
    // Tarjan's algorithm numbers the components last to first.
    for (size_t component = count; component-- > 0;) {
      if (isLoop[component]) {
        orderLoop(members[component], entered[component].value_or(members[component].front()), depth);
      } else {
        places_[members[component].front()].rank = next_++;
      }
    }
  }

  void orderLoop(const std::vector<uint32_t>& segments, uint32_t header, int depth) {
    if (depth < kDeepestLoop) {
      order(segments, header, depth + 1);
      places_[header].latch = next_++;
      return;
    }
    for (const uint32_t segment : segments) places_[segment].rank = next_++;
    for (const uint32_t segment : segments) places_[segment].latch = next_;
    ++next_;
  }

  const Kernel& kernel_;
  std::vector<FlowPlace> places_;
  std::vector<uint32_t> vertexOf_;
  uint32_t next_ = 1;
};

}  // namespace

std::vector<FlowPlace> orderFlow(const Kernel& kernel) { return Orderer(kernel).run(); }

}  // namespace tilegauge::ptx
