#pragma once

#include <llvm/IR/LegacyPassManager.h>

#include "compiler-bridge/gpu/nvptx/back_end.h"

namespace tilegauge::compiler {

/// The passes of code generation, with one more. LLVM's vectoriser rounds a run of loads up to a whole
/// vector, and so may read past a buffer's end. That cannot fault on a card, but it is `out-of-bounds` here,
/// so the lanes that it added at the end are taken off again where they could.
class CodeGenPasses : public llvm::legacy::PassManager {
 public:
  explicit CodeGenPasses(const ParameterBytes& bytes) : bytes_(bytes) {}

  void add(llvm::Pass* pass) override;

 private:
  const ParameterBytes& bytes_;
};

}  // namespace tilegauge::compiler
