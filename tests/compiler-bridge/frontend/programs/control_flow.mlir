func.func @branch(%c: tensor<i1>, %a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %r = tosa.cond_if %c (%x = %a, %y = %b) : tensor<i1> (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32> {
  ^bb0(%x: tensor<?xf32>, %y: tensor<?xf32>):
    %sum = tosa.add %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    tosa.yield %sum : tensor<?xf32>
  } else {
  ^bb0(%x: tensor<?xf32>, %y: tensor<?xf32>):
    %difference = tosa.sub %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    tosa.yield %difference : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
func.func @while(%a: tensor<?xf32>) -> tensor<?xf32> {
  %zero = "tosa.const"() {values = dense<0> : tensor<i32>} : () -> tensor<i32>
  %r:2 = tosa.while_loop (%i = %zero, %x = %a) : (tensor<i32>, tensor<?xf32>) -> (tensor<i32>, tensor<?xf32>) {
    %three = "tosa.const"() {values = dense<3> : tensor<i32>} : () -> tensor<i32>
    %more = tosa.greater %three, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  } do {
  ^bb0(%i: tensor<i32>, %x: tensor<?xf32>):
    %one = "tosa.const"() {values = dense<1> : tensor<i32>} : () -> tensor<i32>
    %next = tosa.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %y = tosa.tanh %x : (tensor<?xf32>) -> tensor<?xf32>
    tosa.yield %next, %y : tensor<i32>, tensor<?xf32>
  }
  return %r#1 : tensor<?xf32>
}
func.func private @twice(%x: tensor<?xf32>) -> tensor<?xf32> {
  %r = arith.addf %x, %x : tensor<?xf32>
  return %r : tensor<?xf32>
}
func.func @repeat(%a: tensor<?xf32>, %times: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %times step %c1 iter_args(%x = %a) -> tensor<?xf32> {
    %y = func.call @twice(%x) : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %y : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
module @inner {
  func.func @nested(%a: tensor<4xf32>, %factor: f32) -> (tensor<4xf32>, f32) {
    %c2 = arith.constant 2 : index
    %all = tensor.splat %factor : tensor<4xf32>
    %r = arith.mulf %a, %all : tensor<4xf32>
    %third = tensor.extract %r[%c2] : tensor<4xf32>
    return %r, %third : tensor<4xf32>, f32
  }
}
