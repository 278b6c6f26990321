// LLVM would load the last seven weights as a vector of eight, whose last lane lies past the buffer.
// RUN: tilegauge run %s --machine a100
// RUN: sed 's/f16/i8/g' %s | tilegauge run - --machine h100

func.func @main(%x: tensor<48xf16>, %w: tensor<15xf16>, %y: tensor<34xf16>) -> tensor<34xf16> {
  %r = linalg.conv_1d ins(%x, %w : tensor<48xf16>, tensor<15xf16>) outs(%y : tensor<34xf16>) -> tensor<34xf16>
  return %r : tensor<34xf16>
}
