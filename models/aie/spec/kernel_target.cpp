#include "models/aie/spec/kernel_target.h"

#include "models/aie/spec/vliw/timing.h"

namespace tilegauge::aie {
namespace {

uint64_t cyclesOf(const Spec& spec, const LoopWork& work) {
  StreamShape stream{.elements = static_cast<int64_t>(work.elements),
                     .type = work.type,
                     .inputs = work.loads,
                     .outputs = work.stores,
                     .isVector = work.isVector,
                     // The scalar kernels do not declare their pointers `restrict`.
                     .mayAlias = !work.isVector};
  stream.operations.assign(work.multiplies,
                           isFloat(work.type) ? core::Operation::MulF : core::Operation::Mul);
  stream.operations.resize(work.multiplies + work.operations,
                           isFloat(work.type) ? core::Operation::AddF : core::Operation::Add);
  return streamCycles(spec, stream);
}

uint64_t cyclesOf(const Spec& spec, const ProductWork& work) {
  ProductShape product{
      work.m,      work.k,
      work.n,      work.operands,
      work.result, work.usesMatrixUnit ? ProductShape::Layout::Packed : ProductShape::Layout::Scalar};
  product.bfp16 = work.operands == ElementType::BF16 && spec.bfp16 && work.tile == spec.bfp16->shape;
  return productCycles(spec, product);
}

}  // namespace

KernelTarget kernelTargetOf(const Spec& spec) {
  return {[spec](ElementType type) {
            const std::optional<MatrixSpec> matrix = spec.matrixOf(type);
            return matrix ? std::optional(matrix->shape) : std::nullopt;
          },
          [spec](const Work& work) {
            return std::visit([&](const auto& kind) { return cyclesOf(spec, kind); }, work);
          }};
}

}  // namespace tilegauge::aie
