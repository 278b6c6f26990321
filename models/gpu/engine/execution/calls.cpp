#include "models/gpu/engine/execution/calls.h"

#include <fmt/core.h>

#include "isa/base/error.h"
#include "isa/base/text.h"
#include "models/gpu/engine/execution/collective.h"
#include "models/gpu/engine/execution/launch.h"
#include "models/gpu/engine/execution/parcel.h"
#include "models/gpu/engine/execution/system_calls.h"

namespace tilegauge::gpu {
namespace {

using ptx::LaneMask;
using ptx::Lanes;

void enter(const Issue& issue, Path path, const CodeRoutine& callee) {
  KernelLaunch& launch = issue.warp.block.launch;
  if (issue.frame.depth == Frame::kDeepest) {
    throw Unsupported(launch.reporter.locate(issue.step.site).front(),
                      fmt::format("calls are nested more than {} deep, which is the limit", Frame::kDeepest));
  }
  if (issue.frame.stackBytes + issue.frame.routine->frameBytes + callee.frameBytes > kMostFrameBytes) {
    throw Unsupported(launch.reporter.locate(issue.step.site).front(),
                      fmt::format("calls take more than the limit of {} KiB of local memory a thread",
                                  kMostFrameBytes >> 10));
  }
  Frame& frame = launch.takeFrame();
  frame.enter(launch.code, callee, path.lanes, &issue.frame);
  frame.call = &issue.step;
  frame.returnSegment = path.segment + 1;
  for (size_t i = 0; i < callee.parameters.size(); ++i)
    copyParcel({issue.frame, issue.step.sources[i + 1]}, {frame, callee.parameters[i]}, path.lanes);
  path.frame = &frame;
  path.rank = 0;
  issue.warp.jump(path, callee.firstSegment);
}

void callIndirectly(const Issue& issue, Path path) {
  KernelLaunch& launch = issue.warp.block.launch;
  for (LaneMask left = issue.active; left != 0; left &= ~path.lanes) {
    const uint32_t first = ptx::firstLane(left);
    const uint64_t address = issue.frame.read(issue.step.sources[0], first);
    const CodeRoutine* callee = launch.routineAt(address);
    if (callee == nullptr)
      launch.reporter.fault("out-of-bounds", issue, first,
                            fmt::format("calls address {:#x}, which is no function", address));
    if (callee->parameters.size() != issue.step.sources.size() - 1 ||
        callee->results.size() < issue.step.results.size()) {
      launch.reporter.fault("gpu.call", issue, first,
                            fmt::format("calls a function of {} and {} with {} and {}",
                                        counted(callee->parameters.size(), "parameter"),
                                        counted(callee->results.size(), "result"),
                                        issue.step.sources.size() - 1, issue.step.results.size()));
    }
    path.lanes = 0;
    for (const uint32_t lane : Lanes(left))
      path.lanes |= LaneMask{issue.frame.read(issue.step.sources[0], lane) == address} << lane;
    enter(issue, path, *callee);
  }
}

void leave(Warp& warp, Frame& frame, LaneMask lanes) {
  if (warp.spin.probe && warp.spin.probe->frame == &frame) warp.spin.probe.reset();
  frame.lanes &= ~lanes;
  if (frame.lanes == 0) warp.block.launch.giveBack(frame);
}

}  // namespace

void call(const Issue& issue, Path path) {
  const Code& code = issue.warp.block.launch.code;
  const ptx::CallSite& site = code.kernel.calls[issue.step.instruction->call];
  if (site.kind == ptx::CallSite::Kind::Direct) {
    enter(issue, path, code.routines[site.routine]);
  } else if (site.kind == ptx::CallSite::Kind::Indirect) {
    callIndirectly(issue, path);
  } else {
    for (const uint32_t lane : Lanes(issue.active)) callSystem(site.kind, issue, lane);
    issue.warp.jump(path, path.segment + 1);
  }
}

void returnToCaller(const Issue& issue, Path path) {
  Frame& frame = issue.frame;
  const auto results = frame.call->results;
  for (size_t i = 0; i < results.size(); ++i)
    copyParcel({frame, frame.routine->results[i]}, {*frame.parent, results[i]}, path.lanes);
  path.frame = frame.parent;
  path.rank = issue.warp.block.launch.code.segments[frame.returnSegment - 1].place.rank;
  issue.warp.jump(path, frame.returnSegment);
  leave(issue.warp, frame, path.lanes);
}

void exitThreads(const Issue& issue) {
  if (issue.warp.block.launch.code.hasClusterBarrier)
    issue.warp.block.cluster->exit(issue.warp, issue.active);
  issue.warp.exitSite = issue.step.site;
  issue.warp.alive &= ~issue.active;
  for (Frame* frame = &issue.frame; frame != nullptr; frame = frame->parent)
    leave(issue.warp, *frame, issue.active);
  while (completeCollectives(issue.warp)) {
  }
}

}  // namespace tilegauge::gpu
