#include "compiler-bridge/aie/link/declaration.h"

#include "compiler-bridge/aie/link/link.h"
#include "compiler-bridge/frontend/entries.h"
#include "compiler-bridge/frontend/parsed.h"
#include "models/aie/spec/kernel_target.h"

namespace tilegauge::compiler {

aie::KernelSettings settingsOf(mlir::func::FuncOp function, const Externals& externals) {
  const std::string name = function.getName().str();
  for (const std::string& key : {name, aie::withoutDigest(name)}) {
    if (externals.kernels.contains(key)) return externals.kernels.at(key);
  }
  return {};
}

aie::Declaration declarationOf(mlir::func::FuncOp function) {
  aie::Declaration declaration{.name = function.getName().str(), .hasResults = function.getNumResults() != 0};
  for (const mlir::Type type : function.getArgumentTypes()) {
    const Parameter parameter = describe(type, function);
    declaration.parameters.push_back({parameter.kind != Parameter::Kind::Scalar, parameter.type});
  }
  return declaration;
}

std::shared_ptr<const aie::Kernel> bindKernel(mlir::func::FuncOp declaration, const aie::Spec& spec,
                                              const Externals& externals) {
  return aie::makeKernel(declarationOf(declaration), settingsOf(declaration, externals),
                         aie::kernelTargetOf(spec));
}

std::vector<std::string> functionNames(const Source& source) {
  std::vector<std::string> names;
  source.parsed().module.get().walk(
      [&](mlir::func::FuncOp function) { names.push_back(function.getName().str()); });
  return names;
}

}  // namespace tilegauge::compiler
