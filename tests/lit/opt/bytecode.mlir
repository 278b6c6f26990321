// RUN: tilegauge-opt --emit-bytecode %s -o %t.mlirbc
// RUN: tilegauge-opt %t.mlirbc | FileCheck %s
// RUN: tilegauge run %t.mlirbc --machine host
// CHECK: dense_resource<weights>

// RUN: head -c 100 %t.mlirbc > %t.cut.mlirbc
// RUN: not tilegauge-opt %t.cut.mlirbc 2>&1 | FileCheck %s --check-prefix=CUT
// RUN: not tilegauge check %t.cut.mlirbc --machine host 2>&1 | FileCheck %s --check-prefix=CUT
// CUT: cut.mlirbc: error: the bytecode

// Only upstream's own tool writes bytecode that is past the limit.
// RUN: python3 -c "print('module attributes {x.y = ' + 300 * '[' + 300 * ']' + '} {}')" > %t.deep.mlir
// RUN: mlir-opt --emit-bytecode %t.deep.mlir -o %t.deep.mlirbc
// RUN: not tilegauge-opt %t.deep.mlir 2>&1 | FileCheck %s --check-prefix=DEEP
// RUN: not tilegauge-opt %t.deep.mlirbc 2>&1 | FileCheck %s --check-prefix=DEEP
// DEEP: deep.mlir{{.*}} error: the program nests deeper than the limit of 256 levels

func.func @main(%a: tensor<2xf32>) -> tensor<2xf32> {
  %w = arith.constant dense_resource<weights> : tensor<2xf32>
  %r = arith.mulf %a, %w : tensor<2xf32>
  return %r : tensor<2xf32>
}

{-# dialect_resources: {builtin: {weights: "0x400000000000803F00000040"}} #-}
