// An encoder layer of BERT-base on 128 tokens: attention with 12 heads, a residual and a layer norm, then a perceptron
// with GELU, a residual and a layer norm. A weight is [1, inputs, outputs].
!tokens = tensor<1x128x768xf32>
!token = tensor<1x128x1xf32>
!inner = tensor<1x128x3072xf32>
!split = tensor<128x12x64xf32>
!heads = tensor<12x128x64xf32>
!keys = tensor<12x64x128xf32>
!scores = tensor<12x128x128xf32>
!score = tensor<12x128x1xf32>
!square = tensor<1x768x768xf32>
!up = tensor<1x768x3072xf32>
!down = tensor<1x3072x768xf32>
!vector = tensor<1x1x768xf32>
!long = tensor<1x1x3072xf32>
!number = tensor<1x1x1xf32>
!zero = tensor<1xf32>
!shift = tensor<1xi8>

func.func private @linear(%x: !tokens, %w: !square, %b: !vector) -> !tokens {
  %zero = "tosa.const"() {values = dense<0.0> : !zero} : () -> !zero
  %product = tosa.matmul %x, %w, %zero, %zero : (!tokens, !square, !zero, !zero) -> !tokens
  %y = tosa.add %product, %b : (!tokens, !vector) -> !tokens
  return %y : !tokens
}

func.func private @heads(%x: !tokens, %w: !square, %b: !vector) -> !heads {
  %shape = tosa.const_shape {values = dense<[128, 12, 64]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %all = func.call @linear(%x, %w, %b) : (!tokens, !square, !vector) -> !tokens
  %split = tosa.reshape %all, %shape : (!tokens, !tosa.shape<3>) -> !split
  %y = tosa.transpose %split {perms = array<i32: 1, 0, 2>} : (!split) -> !heads
  return %y : !heads
}

func.func private @softmax(%x: !scores) -> !scores {
  %shift = "tosa.const"() {values = dense<0> : !shift} : () -> !shift
  %top = tosa.reduce_max %x {axis = 2 : i32} : (!scores) -> !score
  %below = tosa.sub %x, %top : (!scores, !score) -> !scores
  %weights = tosa.exp %below : (!scores) -> !scores
  %sum = tosa.reduce_sum %weights {axis = 2 : i32} : (!scores) -> !score
  %inverse = tosa.reciprocal %sum : (!score) -> !score
  %y = tosa.mul %weights, %inverse, %shift : (!scores, !score, !shift) -> !scores
  return %y : !scores
}

func.func private @attention(%q: !heads, %k: !heads, %v: !heads) -> !tokens {
  %zero = "tosa.const"() {values = dense<0.0> : !zero} : () -> !zero
  %shift = "tosa.const"() {values = dense<0> : !shift} : () -> !shift
  %eighth = "tosa.const"() {values = dense<0.125> : !number} : () -> !number
  %shape = tosa.const_shape {values = dense<[1, 128, 768]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %keys = tosa.transpose %k {perms = array<i32: 0, 2, 1>} : (!heads) -> !keys
  %products = tosa.matmul %q, %keys, %zero, %zero : (!heads, !keys, !zero, !zero) -> !scores
  %scores = tosa.mul %products, %eighth, %shift : (!scores, !number, !shift) -> !scores
  %shares = func.call @softmax(%scores) : (!scores) -> !scores
  %mixed = tosa.matmul %shares, %v, %zero, %zero : (!scores, !heads, !zero, !zero) -> !heads
  %split = tosa.transpose %mixed {perms = array<i32: 1, 0, 2>} : (!heads) -> !split
  %y = tosa.reshape %split, %shape : (!split, !tosa.shape<3>) -> !tokens
  return %y : !tokens
}

func.func private @mean(%x: !tokens) -> !token {
  %shift = "tosa.const"() {values = dense<0> : !shift} : () -> !shift
  %width = "tosa.const"() {values = dense<768.0> : !number} : () -> !number
  %share = tosa.reciprocal %width : (!number) -> !number
  %sum = tosa.reduce_sum %x {axis = 2 : i32} : (!tokens) -> !token
  %y = tosa.mul %sum, %share, %shift : (!token, !number, !shift) -> !token
  return %y : !token
}

func.func private @norm(%x: !tokens, %gain: !vector, %offset: !vector) -> !tokens {
  %shift = "tosa.const"() {values = dense<0> : !shift} : () -> !shift
  %epsilon = "tosa.const"() {values = dense<1.0e-12> : !number} : () -> !number
  %mean = func.call @mean(%x) : (!tokens) -> !token
  %centred = tosa.sub %x, %mean : (!tokens, !token) -> !tokens
  %squares = tosa.mul %centred, %centred, %shift : (!tokens, !tokens, !shift) -> !tokens
  %variance = func.call @mean(%squares) : (!tokens) -> !token
  %safe = tosa.add %variance, %epsilon : (!token, !number) -> !token
  %scale = tosa.rsqrt %safe : (!token) -> !token
  %unit = tosa.mul %centred, %scale, %shift : (!tokens, !token, !shift) -> !tokens
  %gained = tosa.mul %unit, %gain, %shift : (!tokens, !vector, !shift) -> !tokens
  %y = tosa.add %gained, %offset : (!tokens, !vector) -> !tokens
  return %y : !tokens
}

func.func private @gelu(%x: !inner) -> !inner {
  %shift = "tosa.const"() {values = dense<0> : !shift} : () -> !shift
  %root = "tosa.const"() {values = dense<0.707106781> : !number} : () -> !number
  %one = "tosa.const"() {values = dense<1.0> : !number} : () -> !number
  %half = "tosa.const"() {values = dense<0.5> : !number} : () -> !number
  %scaled = tosa.mul %x, %root, %shift : (!inner, !number, !shift) -> !inner
  %erf = tosa.erf %scaled : (!inner) -> !inner
  %twice = tosa.add %erf, %one : (!inner, !number) -> !inner
  %gate = tosa.mul %twice, %half, %shift : (!inner, !number, !shift) -> !inner
  %y = tosa.mul %x, %gate, %shift : (!inner, !inner, !shift) -> !inner
  return %y : !inner
}

func.func @layer(%x: !tokens, %wq: !square, %bq: !vector, %wk: !square, %bk: !vector, %wv: !square, %bv: !vector,
                 %wo: !square, %bo: !vector, %gain1: !vector, %offset1: !vector, %wup: !up, %bup: !long,
                 %wdown: !down, %bdown: !vector, %gain2: !vector, %offset2: !vector) -> !tokens {
  %zero = "tosa.const"() {values = dense<0.0> : !zero} : () -> !zero
  %q = func.call @heads(%x, %wq, %bq) : (!tokens, !square, !vector) -> !heads
  %k = func.call @heads(%x, %wk, %bk) : (!tokens, !square, !vector) -> !heads
  %v = func.call @heads(%x, %wv, %bv) : (!tokens, !square, !vector) -> !heads
  %mixed = func.call @attention(%q, %k, %v) : (!heads, !heads, !heads) -> !tokens
  %attended = func.call @linear(%mixed, %wo, %bo) : (!tokens, !square, !vector) -> !tokens
  %first = tosa.add %attended, %x : (!tokens, !tokens) -> !tokens
  %middle = func.call @norm(%first, %gain1, %offset1) : (!tokens, !vector, !vector) -> !tokens
  %raised = tosa.matmul %middle, %wup, %zero, %zero : (!tokens, !up, !zero, !zero) -> !inner
  %biased = tosa.add %raised, %bup : (!inner, !long) -> !inner
  %hidden = func.call @gelu(%biased) : (!inner) -> !inner
  %lowered = tosa.matmul %hidden, %wdown, %zero, %zero : (!inner, !down, !zero, !zero) -> !tokens
  %output = tosa.add %lowered, %bdown : (!tokens, !vector) -> !tokens
  %second = tosa.add %output, %middle : (!tokens, !tokens) -> !tokens
  %y = func.call @norm(%second, %gain2, %offset2) : (!tokens, !vector, !vector) -> !tokens
  return %y : !tokens
}
