#include <gmock/gmock.h>

#include "compiler-bridge/aie/amdaie/to_aie.h"
#include "compiler-bridge/aie/matmul/distribute.h"
#include "compiler-bridge/aie/passes/passes.h"
#include "isa/base/error.h"
#include "isa/base/machine_file.h"
#include "models/aie/spec/configure.h"

namespace tilegauge::compiler {
namespace {

/// Compiles a batch of products that are one tile for each core, and returns what the array's rules find.
Verdict compileBatch(int64_t batch, const amdaie::DmaOptions& options) {
  constexpr int64_t kSide = 64;
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  const aie::Spec spec = aie::readSpec(loadMachine("npu1"));
  Product product{batch, kSide, kSide, kSide};
  Buffers buffers;
  for (const char* name : {"a", "b", "c"}) {
    buffers[name] = {{ElementType::I32, {batch, kSide, kSide}}};
    product.matrices.push_back(
        {{name, 0, batch * kSide * kSide, mlir::IntegerType::get(&context, 32)}, kSide * kSide, kSide, 1});
  }
  const ProductPlan plan = *planProduct(product, spec, {.tileSizes = {16, 16, kSide}}, {});
  Workgroup workgroup("product", mlir::UnknownLoc::get(&context), spec, buffers);
  distributeProduct(workgroup, product, plan, spec);
  amdaie::composeDmas(workgroup.controlCode(), options);
  return aie::configure(spec, lowerToDesign(workgroup.finish(), spec)).verdict;
}

// Packing takes all three dimensions of a core's DMA, and the loop over the batch is a fourth.
TEST(CircularRule, IsWhatBatchMatmulNeeds) {
  const amdaie::DmaOptions circular{.isExact = true};
  const amdaie::DmaOptions plain{.isExact = true, .boundsCircular = true};
  EXPECT_THAT(compileBatch(1, plain).findings, testing::IsEmpty());
  EXPECT_THAT(compileBatch(2, circular).findings, testing::IsEmpty());
  EXPECT_THAT(
      [&] { compileBatch(2, plain); },
      testing::ThrowsMessage<Unsupported>(testing::HasSubstr("needs its circular DMAs composed into one")));
}

}  // namespace
}  // namespace tilegauge::compiler
