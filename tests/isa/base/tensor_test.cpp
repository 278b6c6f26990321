#include "isa/base/tensor.h"

#include <gtest/gtest.h>

#include <limits>

namespace tilegauge {
namespace {

TEST(TensorType, PrintsAsMlirDoes) {
  EXPECT_EQ(toString(TensorType{ElementType::BF16, {kDynamicSize, 4}}), "?x4xbf16");
  EXPECT_EQ(toString(TensorType{ElementType::I1, {}}), "i1");
}

TEST(TensorType, SizeSaturates) {
  EXPECT_EQ((TensorType{ElementType::F16, {3, 5}}).bytes(), 30U);
  EXPECT_EQ((TensorType{ElementType::F64, {1LL << 40, 1LL << 40}}).bytes(),
            std::numeric_limits<uint64_t>::max());
}

}  // namespace
}  // namespace tilegauge
