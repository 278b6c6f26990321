func.func @concat(%a: tensor<3x?xf32>, %b: tensor<3x2xf32>) -> tensor<3x?xf32> {
  %r = tosa.concat %a, %b, %a {axis = 1 : i32} : (tensor<3x?xf32>, tensor<3x2xf32>, tensor<3x?xf32>) -> tensor<3x?xf32>
  return %r : tensor<3x?xf32>
}
func.func @pad(%a: tensor<?x7xi16>) -> tensor<?x12xi16> {
  %by = tosa.const_shape {values = dense<[1, 0, 2, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %with = "tosa.const"() {values = dense<9> : tensor<1xi16>} : () -> tensor<1xi16>
  %r = tosa.pad %a, %by, %with : (tensor<?x7xi16>, !tosa.shape<4>, tensor<1xi16>) -> tensor<?x12xi16>
  return %r : tensor<?x12xi16>
}
func.func @reshape(%a: tensor<?x6x4xf16>) -> tensor<?x3xf16> {
  %to = tosa.const_shape {values = dense<[-1, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.reshape %a, %to : (tensor<?x6x4xf16>, !tosa.shape<2>) -> tensor<?x3xf16>
  return %r : tensor<?x3xf16>
}
func.func @reverse(%a: tensor<5x9xi8>) -> tensor<5x9xi8> {
  %r = tosa.reverse %a {axis = 1 : i32} : (tensor<5x9xi8>) -> tensor<5x9xi8>
  return %r : tensor<5x9xi8>
}
func.func @slice(%a: tensor<9x11xbf16>) -> tensor<4x5xbf16> {
  %start = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[4, 5]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.slice %a, %start, %size : (tensor<9x11xbf16>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<4x5xbf16>
  return %r : tensor<4x5xbf16>
}
func.func @tile(%a: tensor<?x3xi1>) -> tensor<?x9xi1> {
  %times = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.tile %a, %times : (tensor<?x3xi1>, !tosa.shape<2>) -> tensor<?x9xi1>
  return %r : tensor<?x9xi1>
}
func.func @transpose(%a: tensor<3x?x7xf8E4M3FN>) -> tensor<7x3x?xf8E4M3FN> {
  %r = tosa.transpose %a {perms = array<i32: 2, 0, 1>} : (tensor<3x?x7xf8E4M3FN>) -> tensor<7x3x?xf8E4M3FN>
  return %r : tensor<7x3x?xf8E4M3FN>
}
func.func @gather(%a: tensor<2x6x5xf32>) -> tensor<2x3x5xf32> {
  %at = "tosa.const"() {values = dense<[[5, 0, 5], [1, 4, 2]]> : tensor<2x3xi32>} : () -> tensor<2x3xi32>
  %r = tosa.gather %a, %at : (tensor<2x6x5xf32>, tensor<2x3xi32>) -> tensor<2x3x5xf32>
  return %r : tensor<2x3x5xf32>
}
func.func @scatter(%a: tensor<2x6x5xf32>, %b: tensor<2x3x5xf32>) -> tensor<2x6x5xf32> {
  %at = "tosa.const"() {values = dense<[[5, 0, 3], [1, 4, 2]]> : tensor<2x3xi32>} : () -> tensor<2x3xi32>
  %r = tosa.scatter %a, %at, %b : (tensor<2x6x5xf32>, tensor<2x3xi32>, tensor<2x3x5xf32>) -> tensor<2x6x5xf32>
  return %r : tensor<2x6x5xf32>
}
func.func @resize_bilinear(%a: tensor<1x4x5x3xf32>) -> tensor<1x8x10x3xf32> {
  %scale = tosa.const_shape {values = dense<[4, 2, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<-1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %a, %scale, %offset, %border {mode = BILINEAR}
      : (tensor<1x4x5x3xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x8x10x3xf32>
  return %r : tensor<1x8x10x3xf32>
}
func.func @resize_nearest(%a: tensor<1x4x5x3xi8>) -> tensor<1x7x9x3xi8> {
  %scale = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %zero = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %a, %scale, %zero, %zero {mode = NEAREST_NEIGHBOR}
      : (tensor<1x4x5x3xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x7x9x3xi8>
  return %r : tensor<1x7x9x3xi8>
}
func.func @unranked(%a: tensor<*xf32>) -> tensor<*xf32> {
  %e = tosa.exp %a : (tensor<*xf32>) -> tensor<*xf32>
  %r = tosa.add %e, %a : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %r : tensor<*xf32>
}
func.func @resource(%a: tensor<2xf32>) -> tensor<2xf32> {
  %c = "tosa.const"() {values = dense_resource<one_and_two> : tensor<2xf32>} : () -> tensor<2xf32>
  %r = tosa.add %a, %c : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
{-# dialect_resources: {builtin: {one_and_two: "0x040000000000803F00000040"}} #-}
