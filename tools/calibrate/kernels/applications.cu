// Kernels as people write them. No parameter of a machine is set from these: they measure the model's error.
#include <cuda_fp16.h>

__device__ unsigned threadIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ unsigned hash(unsigned x) {
  x = (x ^ x >> 16) * 0x45d9f3bU;
  x = (x ^ x >> 16) * 0x45d9f3bU;
  return x ^ x >> 16;
}

// Over a block of 256 threads.
template <typename Combine>
__device__ float reduceBlock(float value, Combine combine) {
  __shared__ float partial[8];
  for (int offset = 16; offset > 0; offset /= 2) value = combine(value, __shfl_xor_sync(~0U, value, offset));
  __syncthreads();
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
  __syncthreads();
  value = partial[0];
  for (int i = 1; i < 8; ++i) value = combine(value, partial[i]);
  return value;
}

__device__ float sumBlock(float value) {
  return reduceBlock(value, [](float a, float b) { return a + b; });
}

extern "C" __global__ void axpy(const float* x, float* y, int n) {
  const int i = threadIndex();
  if (i < n) y[i] += 2.5f * x[i];
}

extern "C" __global__ void gelu(const __half2* x, __half2* y, int n) {
  for (int i = threadIndex(); i < n / 2; i += gridDim.x * blockDim.x) {
    const float2 v = __half22float2(x[i]);
    y[i] = __floats2half2_rn(0.5f * v.x * (1 + erff(v.x * 0.70710678f)),
                             0.5f * v.y * (1 + erff(v.y * 0.70710678f)));
  }
}

extern "C" __global__ void laplace(const double* in, double* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1) return;
  const int i = y * n + x;
  out[i] = 0.25 * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) - in[i];
}

extern "C" __global__ void transpose_direct(const float* in, float* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  out[x * n + y] = in[y * n + x];
}

extern "C" __global__ void transpose_tiled(const float* in, float* out, int n) {
  __shared__ float tile[32][33];
  for (int row = 0; row < 32; row += 8) {
    tile[threadIdx.y + row][threadIdx.x] =
        in[(blockIdx.y * 32 + threadIdx.y + row) * n + blockIdx.x * 32 + threadIdx.x];
  }
  __syncthreads();
  for (int row = 0; row < 32; row += 8) {
    out[(blockIdx.x * 32 + threadIdx.y + row) * n + blockIdx.y * 32 + threadIdx.x] =
        tile[threadIdx.x][threadIdx.y + row];
  }
}

extern "C" __global__ void sum_tree(const float* x, float* sums, int n) {
  __shared__ float partial[256];
  partial[threadIdx.x] = threadIndex() < n ? x[threadIndex()] : 0;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

extern "C" __global__ void dot(const float* x, float* sum, int n) {
  float value = 0;
  for (int i = threadIndex(); i < n; i += gridDim.x * blockDim.x) value += x[i] * x[n - 1 - i];
  value = sumBlock(value);
  if (threadIdx.x == 0) atomicAdd(sum, value);
}

extern "C" __global__ void prefix_sum(const float* x, float* y, int) {
  __shared__ float values[2][256];
  values[0][threadIdx.x] = x[threadIndex()];
  int side = 0;
  for (int offset = 1; offset < 256; offset *= 2, side ^= 1) {
    __syncthreads();
    values[side ^ 1][threadIdx.x] =
        values[side][threadIdx.x] + (threadIdx.x >= offset ? values[side][threadIdx.x - offset] : 0);
  }
  y[threadIndex()] = values[side][threadIdx.x];
}

extern "C" __global__ void softmax(const float* x, float* y, int n) {
  x += blockIdx.x * n;
  y += blockIdx.x * n;
  float most = -INFINITY;
  for (int i = threadIdx.x; i < n; i += 256) most = fmaxf(most, x[i]);
  most = reduceBlock(most, [](float a, float b) { return fmaxf(a, b); });
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += 256) sum += expf(x[i] - most);
  sum = sumBlock(sum);
  for (int i = threadIdx.x; i < n; i += 256) y[i] = expf(x[i] - most) / sum;
}

extern "C" __global__ void layer_norm(const float4* x, float4* y, int n) {
  const float4 v = x[threadIndex()];
  const float mean = sumBlock(v.x + v.y + v.z + v.w) / n;
  const float scale =
      rsqrtf(sumBlock(v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w) / n - mean * mean + 1e-5f);
  y[threadIndex()] =
      make_float4((v.x - mean) * scale, (v.y - mean) * scale, (v.z - mean) * scale, (v.w - mean) * scale);
}

// A warp for each row. The vector is the matrix's first row.
extern "C" __global__ void matrix_vector(const float* __restrict__ a, float* y, int n) {
  const int row = threadIndex() / 32;
  float sum = 0;
  for (int i = threadIdx.x % 32; i < n; i += 32) sum += a[row * n + i] * a[i];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(~0U, sum, offset);
  if (threadIdx.x % 32 == 0) y[row] = sum;
}

// These three square a matrix.
extern "C" __global__ void matmul_direct(const float* a, float* c, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * a[k * n + x];
  c[y * n + x] = sum;
}

extern "C" __global__ void matmul_tiled(const float* a, float* c, int n) {
  __shared__ float left[32][32], right[32][32];
  const int x = blockIdx.x * 32 + threadIdx.x;
  const int y = blockIdx.y * 32 + threadIdx.y;
  float sum = 0;
  for (int base = 0; base < n; base += 32) {
    left[threadIdx.y][threadIdx.x] = a[y * n + base + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = a[(base + threadIdx.y) * n + x];
    __syncthreads();
    for (int k = 0; k < 32; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[y * n + x] = sum;
}

// 128x128 for a block of 256 threads, 8x8 for a thread, over the first 256 columns.
extern "C" __global__ void __launch_bounds__(256) matmul_blocked(const float* a, float* c, int n) {
  __shared__ __align__(16) float left[8][128], right[8][128];
  const int t = threadIdx.x;
  float sums[8][8] = {};
  for (int base = 0; base < 256; base += 8) {
    const float4 l = *reinterpret_cast<const float4*>(&a[(blockIdx.y * 128 + t / 2) * n + base + t % 2 * 4]);
    left[t % 2 * 4][t / 2] = l.x;
    left[t % 2 * 4 + 1][t / 2] = l.y;
    left[t % 2 * 4 + 2][t / 2] = l.z;
    left[t % 2 * 4 + 3][t / 2] = l.w;
    *reinterpret_cast<float4*>(&right[t / 32][t % 32 * 4]) =
        *reinterpret_cast<const float4*>(&a[(base + t / 32) * n + blockIdx.x * 128 + t % 32 * 4]);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      for (int i = 0; i < 8; ++i) {
        for (int j = 0; j < 8; ++j)
          sums[i][j] += left[k][t / 16 * 8 + i] * right[k][t % 16 * 4 + j / 4 * 64 + j % 4];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < 8; ++i) {
    for (int j = 0; j < 8; j += 4) {
      *reinterpret_cast<float4*>(
          &c[(blockIdx.y * 128 + t / 16 * 8 + i) * n + blockIdx.x * 128 + t % 16 * 4 + j * 16]) =
          make_float4(sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]);
    }
  }
}

__constant__ float weights[7][7];

extern "C" __global__ void blur(const float* in, float* out, int n) {
  __shared__ float tile[14][38];
  for (int i = threadIdx.y * 32 + threadIdx.x; i < 14 * 38; i += 256) {
    tile[i / 38][i % 38] = in[min(blockIdx.y * 8 + i / 38, n - 1) * n + min(blockIdx.x * 32 + i % 38, n - 1)];
  }
  __syncthreads();
  float sum = 0;
  for (int y = 0; y < 7; ++y) {
    for (int x = 0; x < 7; ++x) sum += weights[y][x] * tile[threadIdx.y + y][threadIdx.x + x];
  }
  out[(blockIdx.y * 8 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x] = sum;
}

// The pull of the first n bodies on each.
extern "C" __global__ void gravity(const float4* bodies, float4* pulls, int n) {
  __shared__ float4 tile[256];
  const float4 self = bodies[threadIndex()];
  float4 pull = {};
  for (int base = 0; base < n; base += 256) {
    tile[threadIdx.x] = bodies[base + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (int i = 0; i < 256; ++i) {
      const float x = tile[i].x - self.x, y = tile[i].y - self.y, z = tile[i].z - self.z;
      const float inverse = rsqrtf(x * x + y * y + z * z + 0.01f);
      const float force = tile[i].w * inverse * inverse * inverse;
      pull = make_float4(pull.x + x * force, pull.y + y * force, pull.z + z * force, 0);
    }
    __syncthreads();
  }
  pulls[threadIndex()] = pull;
}

extern "C" __global__ void option_price(const double* x, double* price, int) {
  const double spot = 20 + 5 * x[threadIndex()], years = 2 + x[threadIndex()];
  const double d = (log(spot / 20) + 0.065 * years) / (0.3 * sqrt(years));
  price[threadIndex()] = spot / (1 + exp(-1.7 * d)) - 20 * exp(-0.02 * years) / (1 + exp(0.5 - 1.7 * d));
}

extern "C" __global__ void mandelbrot(const float*, float* counts, int n) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const float real = 3.0f * column / n - 2, imaginary = 3.0f * row / n - 1.5f;
  float x = 0, y = 0;
  int count = 0;
  for (; count < 128 && x * x + y * y < 4; ++count) {
    const float next = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next;
  }
  counts[row * n + column] = count;
}

extern "C" __global__ void histogram(const float* x, float* bins, int n) {
  __shared__ unsigned counts[256];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = threadIndex(); i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&counts[hash(i + (x[i] > 2)) % 256], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

extern "C" __global__ void gather(const float* x, float* y, int n) {
  float sum = 0;
  for (int i = 0; i < 4; ++i) sum += x[hash(4 * threadIndex() + i) % n];
  y[threadIndex()] = sum;
}
