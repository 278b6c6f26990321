#include <algorithm>

#include "models/gpu/spec/ptxas/node.h"

namespace tilegauge::gpu::ptxas {
namespace {

using Edges = std::vector<std::vector<uint32_t>>;

Edges findPredecessors(const ptx::Kernel& kernel) {
  Edges predecessors(kernel.segments.size());
  for (uint32_t segment = 0; segment < kernel.segments.size(); ++segment) {
    for (uint32_t next : kernel.segments[segment].successors) predecessors[next].push_back(segment);
  }
  return predecessors;
}

bool endsIn(const Nodes& nodes, ptx::Action action) {
  return !nodes.empty() && nodes.back().instruction->action == action;
}

/// Whether the segment only falls through or branches forward.
bool leadsForward(const Body& body, uint32_t index) {
  const Nodes& nodes = body.segments[index];
  for (ptx::Action action :
       {ptx::Action::IndexedBranch, ptx::Action::Call, ptx::Action::Return, ptx::Action::Exit,
        ptx::Action::Trap, ptx::Action::Barrier, ptx::Action::Sleep}) {
    if (endsIn(nodes, action)) return false;
  }
  const std::vector<uint32_t>& successors = body.kernel.segments[index].successors;
  return !successors.empty() && std::ranges::min(successors) > index;
}

/// The last segment that every path from `head` reaches through short stretches alone.
uint32_t findTail(const Body& body, const Edges& predecessors, uint32_t head) {
  constexpr size_t kMostPredicated = 12;
  uint32_t tail = head;
  uint32_t reach = head;
  size_t predicated = 0;
  for (uint32_t at = head; at + 1 - head < kMaxRegionParts && leadsForward(body, at); ++at) {
    reach = std::max(reach, std::ranges::max(body.kernel.segments[at].successors));
    const uint32_t next = at + 1;
    const auto isInside = [&](uint32_t from) { return from >= head && from <= at; };
    if (body.kernel.segments[next].isOrdered || !std::ranges::all_of(predecessors[next], isInside)) break;
    if (reach == next) {
      tail = next;
      predicated = 0;
      continue;
    }
    predicated += body.segments[next].size();
    if (predicated > kMostPredicated) break;
  }
  return tail;
}

Region join(const Body& body, uint32_t head, uint32_t tail) {
  Region region{.head = head, .parts = tail - head + 1};
  Regs conditions;
  uint32_t reach = head;
  for (uint32_t at = head; at <= tail; ++at) {
    if (reach == at) conditions.clear();
    for (const Node& node : body.segments[at]) {
      if (at < tail && node.instruction->action == ptx::Action::Branch) {
        conditions.insert(conditions.end(), node.guards.begin(), node.guards.end());
        continue;
      }
      Node& copy = region.nodes.emplace_back(node);
      copy.part = at - head;
      copy.guards.insert(copy.guards.end(), conditions.begin(), conditions.end());
    }
    for (uint32_t next : body.kernel.segments[at].successors) reach = std::max(reach, next);
  }
  return region;
}

}  // namespace

std::vector<std::vector<Reg>> findLiveOut(const Body& body) {
  Edges writtenIn(body.words.size());
  Edges readFirstIn(body.words.size());
  for (uint32_t segment = 0; segment < body.segments.size(); ++segment) {
    const auto has = [&](const std::vector<uint32_t>& list) {
      return !list.empty() && list.back() == segment;
    };
    for (const Node& node : body.segments[segment]) {
      node.forEachInput([&](Reg reg) {
        if (!has(writtenIn[reg]) && !has(readFirstIn[reg])) readFirstIn[reg].push_back(segment);
      });
      for (Reg reg : node.defs) {
        if (!has(writtenIn[reg])) writtenIn[reg].push_back(segment);
      }
    }
  }

  // Walks back from the reads of one register at a time, as far as its writes.
  const Edges predecessors = findPredecessors(body.kernel);
  Edges liveOut(body.segments.size());
  for (Reg reg = 0; reg < body.words.size(); ++reg) {
    if (writtenIn[reg].empty()) continue;
    std::vector<uint32_t>& work = readFirstIn[reg];
    while (!work.empty()) {
      const uint32_t segment = work.back();
      work.pop_back();
      for (uint32_t from : predecessors[segment]) {
        if (!liveOut[from].empty() && liveOut[from].back() == reg) continue;
        // Above its only write a register holds nothing worth keeping.
        if (from < writtenIn[reg].front() && writtenIn[reg].size() == 1) continue;
        liveOut[from].push_back(reg);
        if (!std::ranges::binary_search(writtenIn[reg], from)) work.push_back(from);
      }
    }
  }
  return liveOut;
}

std::vector<Region> predicateBranches(const Body& body) {
  const Edges predecessors = findPredecessors(body.kernel);
  std::vector<Region> regions;
  for (uint32_t head = 0; head < body.segments.size();) {
    const uint32_t tail = findTail(body, predecessors, head);
    if (tail > head) regions.push_back(join(body, head, tail));
    head = tail + 1;
  }
  return regions;
}

}  // namespace tilegauge::gpu::ptxas
