#include "models/gpu/engine/execution/launch.h"

#include <algorithm>

#include "isa/ptx/analysis/written_parameters.h"
#include "models/gpu/spec/arguments.h"

namespace tilegauge::gpu {
namespace {

std::map<const ptx::Variable*, uint64_t> passArguments(const KernelLaunch::Setting& setting,
                                                       const ptx::Function& entry, const Call& call) {
  const auto addressOfBuffer = [&](const std::string& name) { return setting.memory.buffer(name).address; };
  const auto placeMap = [&](const std::vector<std::byte>& map) {
    Region& region = setting.memory.add("tensor map", ptx::Space::Global, map);
    region.isTensorMap = true;
    return region.address;
  };
  const std::vector<std::vector<std::byte>> arguments =
      packArguments(entry, call, setting.buffers, addressOfBuffer, placeMap);
  std::map<const ptx::Variable*, uint64_t> addresses;
  for (size_t i = 0; i < arguments.size(); ++i) {
    addresses[&entry.parameters[i]] =
        setting.memory.add(entry.parameters[i].name, ptx::Space::Param, arguments[i]).address;
  }
  return addresses;
}

void fillSymbols(const KernelLaunch::Setting& setting, const ptx::Module& module, const Call& call) {
  for (const auto& [name, buffer] : call.launch.symbols) {
    setting.memory.buffer(buffer).makeDense();
    sim::Storage& from = setting.memory.buffer(buffer).storage;
    sim::Storage& to =
        setting.memory.variable(module, findSymbol(module, name, call, setting.buffers)).storage;
    std::copy_n(from.data(), from.size(), to.data());
    to.define(0, from.size());
    for (uint64_t offset = 0; offset < from.size() && !from.isAllDefined(); ++offset)
      to.undefine(offset, from.undefinedBytes(offset, 1), 0);
  }
}

}  // namespace

KernelLaunch::KernelLaunch(const Setting& setting, const LaunchPlan& plan, const Call& call, uint32_t number,
                           const ptx::PathSlice* slice, sim::ContestedWrites& contested)
    : spec(setting.spec),
      options(setting.options),
      memory(setting.memory),
      plan(plan),
      number(number),
      checksValues(slice == nullptr),
      contested(contested),
      sharedLayout(*plan.kernel, plan.dynamicSharedBytes),
      parameterAddresses(passArguments(setting, plan.kernel->entry(), call)),
      code(
          *plan.kernel, [this](const ptx::Symbol& symbol) { return addressOf(symbol); }, slice),
      isClustered(plan.blocksPerCluster() > 1),
      isAsynchronous(isClustered || code.isAsynchronous),
      shapes(plan.kernel->instructions.size()),
      reporter(plan, setting.verdict),
      threadIds(plan.warpsPerBlock()) {
  fillSymbols(setting, *plan.kernel->module, call);
  const auto copiesBox = [](const Step& step) {
    return step.action == ptx::Action::TensorCopy && step.movesValues;
  };
  if (std::ranges::any_of(code.steps, copiesBox)) memory.makeDense();
  for (uint32_t thread = 0; thread < plan.threadsPerBlock(); ++thread) {
    const Extent id = unflatten(thread, plan.block);
    for (size_t axis = 0; axis < id.size(); ++axis)
      threadIds[thread / ptx::kWarpSize][axis][thread % ptx::kWarpSize] = id[axis];
  }
}

uint64_t KernelLaunch::addressOf(const ptx::Symbol& symbol) const {
  const ptx::Kernel& kernel = *plan.kernel;
  switch (symbol.kind) {
    case ptx::Symbol::Kind::Shared: return sharedLayout.addresses.at(symbol.variable);
    case ptx::Symbol::Kind::KernelParameter: return parameterAddresses.at(symbol.variable);
    case ptx::Symbol::Kind::Routine:
      return gpu::addressOf(*kernel.module, *kernel.routines[symbol.routine].function);
    default: return memory.variable(*kernel.module, *symbol.variable).address;
  }
}

const CodeRoutine* KernelLaunch::routineAt(uint64_t address) const {
  const ptx::Kernel& kernel = *plan.kernel;
  for (size_t i = 1; i < kernel.routines.size(); ++i) {
    if (gpu::addressOf(*kernel.module, *kernel.routines[i].function) == address) return &code.routines[i];
  }
  return nullptr;
}

uint64_t KernelLaunch::gridWorkspace() {
  if (gridWorkspace_ == nullptr)
    gridWorkspace_ = &memory.add("grid workspace", ptx::Space::Global, std::vector<std::byte>(64));
  return gridWorkspace_->address;
}

BlockSource& KernelLaunch::start(uint64_t block, uint32_t sm, Waker& waker) {
  if (idleBlocks_.empty()) idleBlocks_.push_back(&blocks_.emplace_back(*this, blocks_.size()));
  Block& started = *idleBlocks_.back();
  idleBlocks_.pop_back();
  if (starting_ == nullptr) {
    if (idleClusters_.empty()) idleClusters_.push_back(&clusters_.emplace_back());
    starting_ = idleClusters_.back();
    idleClusters_.pop_back();
    starting_->reset(plan.blocksPerCluster() * plan.threadsPerBlock());
  }
  started.start(block, sm, waker, *starting_);
  if (starting_->blocks.size() == plan.blocksPerCluster()) starting_ = nullptr;
  ++blocksStarted;
  return started;
}

void KernelLaunch::retire(BlockSource& block) {
  Cluster& cluster = *static_cast<Block&>(block).cluster;
  if (++cluster.retired < plan.blocksPerCluster()) return;
  idleBlocks_.insert(idleBlocks_.end(), cluster.blocks.begin(), cluster.blocks.end());
  idleClusters_.push_back(&cluster);
}

void KernelLaunch::abandonBlocks() {
  const auto idleAll = [](auto& all, auto& idle) {
    idle.resize(all.size());
    std::ranges::transform(all, idle.begin(), [](auto& one) { return &one; });
  };
  idleAll(blocks_, idleBlocks_);
  idleAll(clusters_, idleClusters_);
  idleAll(frames_, idleFrames_);
}

void KernelLaunch::guessWrittenBuffers() {
  const auto parameters = findWrittenParameters(*plan.kernel);
  if (!parameters) return;
  std::vector<Region*> pointers;
  for (const ptx::Variable* parameter : *parameters)
    pointers.push_back(memory.regionNear(parameterAddresses.at(parameter)));
  memory.expectWritesOnlyThrough(std::move(pointers));
}

Frame& KernelLaunch::takeFrame() {
  if (idleFrames_.empty()) return frames_.emplace_back();
  Frame& frame = *idleFrames_.back();
  idleFrames_.pop_back();
  return frame;
}

std::vector<Block*> KernelLaunch::residentBlocks() {
  std::vector<Block*> resident;
  for (Block& block : blocks_) {
    if (block.liveWarps != 0) resident.push_back(&block);
  }
  std::ranges::sort(resident, {}, &Block::index);
  return resident;
}

}  // namespace tilegauge::gpu
