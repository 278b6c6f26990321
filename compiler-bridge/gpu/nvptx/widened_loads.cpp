#include "compiler-bridge/gpu/nvptx/widened_loads.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>

#include <bit>

namespace tilegauge::compiler {
namespace {

uint64_t bytesOf(const llvm::Value& object, const ParameterBytes& bytes) {
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&object))
    return global->getDataLayout().getTypeAllocSize(global->getValueType());
  const auto* parameter = llvm::dyn_cast<llvm::Argument>(&object);
  const auto kernel = parameter ? bytes.find(parameter->getParent()->getName().str()) : bytes.end();
  const bool isKnown = kernel != bytes.end() && kernel->second.size() == parameter->getParent()->arg_size();
  return isKnown ? kernel->second[parameter->getArgNo()] : 0;
}

/// An aligned vector that begins inside memory of whole vectors also ends there.
bool staysInside(const llvm::IntrinsicInst& load, const ParameterBytes& bytes) {
  const uint64_t width = load.getDataLayout().getTypeStoreSize(load.getType());
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(load.getArgOperand(0), objects, nullptr, /*MaxLookup=*/0);
  return llvm::all_of(objects, [&](const llvm::Value* object) {
    const uint64_t size = bytesOf(*object, bytes);
    return size > 0 && size % width == 0;
  });
}

/// Replaces a masked load whose last lanes are never wanted with shorter loads, the longest first.
bool trim(llvm::IntrinsicInst& load) {
  auto* type = llvm::cast<llvm::FixedVectorType>(load.getType());
  auto* mask = llvm::dyn_cast<llvm::Constant>(load.getArgOperand(1));
  if (!mask || !llvm::isa<llvm::UndefValue>(load.getArgOperand(2))) return false;
  unsigned wanted = type->getNumElements();
  while (wanted > 0 && mask->getAggregateElement(wanted - 1)->isNullValue()) --wanted;
  if (wanted == type->getNumElements()) return false;

  llvm::IRBuilder<> b(&load);
  llvm::Type* element = type->getElementType();
  const uint64_t elementBytes = load.getDataLayout().getTypeStoreSize(element);
  llvm::Value* lanes = load.getArgOperand(2);
  for (unsigned first = 0; first < wanted;) {
    const unsigned count = std::bit_floor(wanted - first);
    llvm::Value* piece =
        b.CreateAlignedLoad(llvm::FixedVectorType::get(element, count),
                            b.CreateConstGEP1_32(element, load.getArgOperand(0), first),
                            llvm::commonAlignment(load.getParamAlign(0).valueOrOne(), first * elementBytes));
    for (unsigned lane = 0; lane < count; ++lane)
      lanes = b.CreateInsertElement(lanes, b.CreateExtractElement(piece, lane), first++);
  }
  load.replaceAllUsesWith(lanes);
  load.eraseFromParent();
  return true;
}

class TrimLoads : public llvm::FunctionPass {
 public:
  explicit TrimLoads(const ParameterBytes& bytes) : FunctionPass(identity()), bytes_(bytes) {}

  bool runOnFunction(llvm::Function& function) override {
    bool changed = false;
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      if (call && call->getIntrinsicID() == llvm::Intrinsic::masked_load && !staysInside(*call, bytes_))
        changed |= trim(*call);
    }
    return changed;
  }

 private:
  static char& identity() {
    static char address = 0;
    return address;
  }

  const ParameterBytes& bytes_;
};

}  // namespace

void CodeGenPasses::add(llvm::Pass* pass) {
  const llvm::PassInfo* info = llvm::Pass::lookupPassInfo(pass->getPassID());
  PassManager::add(pass);
  if (info && info->getPassArgument() == "load-store-vectorizer") PassManager::add(new TrimLoads(bytes_));
}

}  // namespace tilegauge::compiler
