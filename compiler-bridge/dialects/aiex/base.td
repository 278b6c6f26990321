#ifndef TILEGAUGE_AIEX_BASE
#define TILEGAUGE_AIEX_BASE

include "compiler-bridge/dialects/aie/base.td"

def Aiex_Dialect : Dialect {
  let name = "aiex";
  let cppNamespace = "::tilegauge::compiler::aiex_ir";
  let summary = "The instructions of a runtime sequence";
  let dependentDialects = ["::tilegauge::compiler::aie_ir::AieDialect"];
  let extraClassDeclaration = [{
    std::optional<ParseOpHook> getParseOperationHook(::llvm::StringRef name) const override;

   private:
    void addRegisterOps();
    void addTaskOps();
  }];
}

class Aiex_Op<string mnemonic, list<Trait> traits = []> : Op<Aiex_Dialect, mnemonic, traits>;

#endif
