tilegauge_room(compiler USES gpu_spec PRIVATE mlir)

set(headers
    llvm/ADT/TypeSwitch.h
    mlir/Dialect/Affine/IR/AffineOps.h
    mlir/Dialect/Arith/IR/Arith.h
    mlir/Dialect/Func/IR/FuncOps.h
    mlir/Dialect/GPU/IR/GPUDialect.h
    mlir/Dialect/LLVMIR/LLVMDialect.h
    mlir/Dialect/Linalg/IR/Linalg.h
    mlir/Dialect/Linalg/Transforms/Transforms.h
    mlir/Dialect/Math/IR/Math.h
    mlir/Dialect/MemRef/IR/MemRef.h
    mlir/Dialect/SCF/IR/SCF.h
    mlir/Dialect/Tensor/IR/Tensor.h
    mlir/Dialect/Tosa/IR/TosaOps.h
    mlir/Dialect/Vector/IR/VectorOps.h
    mlir/IR/IRMapping.h
    mlir/Pass/PassManager.h
    mlir/Transforms/GreedyPatternRewriteDriver.h
    mlir/Transforms/Passes.h
    fmt/format.h)
list(TRANSFORM headers REPLACE "(.+)" "<\\1>")
target_precompile_headers(tilegauge_compiler PRIVATE ${headers})
# The time of a compilation is spent inside libMLIR, so this code is optimised for building quickly.
target_compile_options(tilegauge_compiler PRIVATE -O1)
