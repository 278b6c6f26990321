// Each form of expectation. mlir-opt, which defines them, must agree.
// RUN: mlir-opt %s --split-input-file --verify-diagnostics -o /dev/null
// RUN: tilegauge check %s --split-input-file --verify-diagnostics
// RUN: tilegauge run - --machine host --split-input-file --verify-diagnostics < %s
// RUN: tilegauge estimate %s --machine a100 --split-input-file --verify-diagnostics=only-expected
// RUN: cat %s | tilegauge check /dev/stdin -split-input-file -verify-diagnostics
// RUN: tr '\n' '\r' < %s | tilegauge check - --split-input-file --verify-diagnostics
// RUN: sed 's/$/\r/' %s | tilegauge check - --split-input-file --verify-diagnostics

// -----

func.func @same_line(%x: f16) -> f32 {
  return %x : f16 // expected-error {{doesn't match function result type}}
}

// -----

func.func @offsets(%x: f16) -> f32 {
  // expected-error@+2{{('f16')}}

  return %x : f16
}

// -----

func.func @back(%x: f16) -> f32 {
  return %x : f16
  // expected-error @-1 {{in function @back}}
}

// -----

func.func @pattern(%x: f16) -> f32 {
  // expected-error-re @below {{operand {{[0-9]+}} ('f16') {{does(n't| not)}} match}}
  return %x : f16
}

// -----

func.func @note_of_the_verifier() -> i32 {
  // expected-error @below {{does not dominate this use}}
  %a = arith.addi %b, %b : i32
  %b = arith.constant 1 : i32
  // expected-note @above {{operand defined here}}
  return %a : i32
}

// -----

func.func @syntax() {
  // expected-error @+1 {{use of undeclared SSA value name}}
  return %nothing : i32
}

// -----

// expected-note @+1 {{prior use here}}
func.func @note_of_the_parser(%x: f16) {
  // expected-error @+1 {{expects different type than prior uses}}
  %y = arith.negf %x : f32
  return
}

// -----

func.func @sound(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = arith.negf %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----
// Nothing is here.
