// Chains of dependent operations in one block. One warp gives an operation's latency, and 32 give its rate.
#include <cuda_fp16.h>

constexpr int kTrips = 8;
constexpr int kUnroll = 64;

// Writes the cycles of kTrips * kUnroll steps with warm instruction caches, and then with cold ones.
template <typename T, typename Step>
__device__ void chain(long long* cycles, T* sink, T value, Step step) {
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    __syncthreads();
    const long long start = clock64();
#pragma unroll 1
    for (int trip = 0; trip < kTrips; ++trip) {
#pragma unroll
      for (int i = 0; i < kUnroll; ++i) value = step(value);
    }
    sink[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x == 0) cycles[1 - pass] = clock64() - start;
  }
}

// `zero` is 0, which the compiler cannot know. `x` is the last step's value, and `k` is 1 in every lane.
#define CHAIN(name, T, first, ...)                                                        \
  extern "C" __global__ void name(long long* cycles, T* sink, unsigned* data, int zero) { \
    __shared__ unsigned words[4096];                                                      \
    for (int i = threadIdx.x; i < 4096; i += blockDim.x) words[i] = zero;                 \
    const T k = static_cast<T>(1 + zero * threadIdx.x);                                   \
    chain<T>(cycles, sink, static_cast<T>(first) * k, [&](T x) -> T { __VA_ARGS__; });    \
    if (zero != 0) data[0] = words[zero];                                                 \
  }

__constant__ unsigned table[64];

__device__ float exp2Flushed(float x) {
  asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

__device__ unsigned fmaOfHalves(unsigned x, unsigned k) {
  asm volatile("fma.rn.f16x2 %0, %0, %1, %1;" : "+r"(x) : "r"(k));
  return x;
}

__device__ float guardedAdd(float x, float k) {
  asm volatile("{ .reg .pred p; setp.gt.f32 p, %0, %1; @p add.rn.f32 %0, %0, %1; }" : "+f"(x) : "f"(k));
  return x;
}

template <typename T>
__device__ T& at(unsigned* base, unsigned bytes) {
  return *reinterpret_cast<T*>(reinterpret_cast<char*>(base) + bytes);
}

CHAIN(fp32, float, 1, return fmaf(x, k, k))
CHAIN(fp64, double, 1, return fma(x, k, k))
CHAIN(fp16, unsigned, 1, return fmaOfHalves(x, k))
CHAIN(logic, unsigned, 1, return __funnelshift_l(x, k, x))
CHAIN(multiply, unsigned, 1, return x * x + k)
CHAIN(multiply_high, unsigned, 1, return __umulhi(x, x) ^ k)
CHAIN(multiply64, unsigned long long, 1, return x * x + k)
CHAIN(special, float, 1, return exp2Flushed(-x))
CHAIN(convert, float, 1, return __int_as_float(__float2int_rn(x)))
CHAIN(convert_half, float, 1, return __half2float(__float2half(x)) + k)
CHAIN(population, unsigned, 1, return __popc(x) + k)
CHAIN(guard, float, 2, return guardedAdd(x, k))
CHAIN(divide32, float, 3, return k / x + k)
CHAIN(quotient32, float, 3, return (x + k) / x)
CHAIN(root32, float, 3, return sqrtf(x) + k)
CHAIN(exp32, float, 1, return expf(-x))
CHAIN(divide64, double, 3, return (x + k) / x)
CHAIN(root64, double, 3, return sqrt(x) + k)
CHAIN(divide_unsigned, unsigned, 3, return 1000000 * k / x + k)
CHAIN(divide_signed, int, 3, return 1000000 * k / x + k)
CHAIN(divide_long, unsigned long long, 3, return (k << 60) / x + k)
CHAIN(shuffle, unsigned, 1, return __shfl_xor_sync(~0U, x, 1))
CHAIN(redux, unsigned, 1, return __reduce_add_sync(~0U, x) + k)
CHAIN(vote, unsigned, 1, return __ballot_sync(~0U, x > k) + k)
CHAIN(barrier, unsigned, 1, __syncthreads(); return x)
CHAIN(fence_block, unsigned, 1, __threadfence_block(); return x)
CHAIN(fence_device, unsigned, 1, __threadfence(); return x)
CHAIN(fence_store, unsigned, 1, data[threadIdx.x] = x; __threadfence(); return x + k)
CHAIN(constant, unsigned, zero, return at<unsigned>(table, x))
CHAIN(shared, unsigned, zero, return at<unsigned>(words, x))
CHAIN(shared_conflict, unsigned, zero, return at<unsigned>(words, x + threadIdx.x % 8 * 128))
CHAIN(shared_atomic, unsigned, zero, return atomicAdd(&words[threadIdx.x + x], x))
CHAIN(shared_atomic_same, unsigned, zero, return atomicAdd(&words[threadIdx.x / 8 + x], x))
CHAIN(shared_atomic_float, float, 1, return atomicAdd(&at<float>(words, 4 * threadIdx.x), x) * zero + k)
CHAIN(shared_atomic_float_same, float, 1,
      return atomicAdd(&at<float>(words, threadIdx.x / 8 * 4), x) * zero + k)
CHAIN(global_atomic, unsigned, zero, return atomicAdd(&data[threadIdx.x + x], x))

// A loop of one FMA, with one taken branch in each trip.
extern "C" __global__ void loop(long long* cycles, float* sink, unsigned*, int zero) {
  float x = threadIdx.x;
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    __syncthreads();
    const long long start = clock64();
#pragma unroll 1
    for (int trip = zero; trip < kTrips * kUnroll; ++trip) x = fmaf(x, x, 1);
    sink[threadIdx.x] = x;
    __syncthreads();
    if (threadIdx.x == 0) cycles[1 - pass] = clock64() - start;
  }
}

// Each step is a branch that is not taken.
CHAIN(branch, float, 1, if (x == 0.5f) asm volatile("trap;"); return x + k)

// 4096 independent instructions without a loop, for the cost of fetching them.
extern "C" __global__ void straight(long long* cycles, float* sink, unsigned*, int zero) {
  float x[8];
  for (int i = 0; i < 8; ++i) x[i] = threadIdx.x + i + zero;
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    __syncthreads();
    const long long start = clock64();
#pragma unroll
    for (int i = 0; i < 4096; ++i) x[i % 8] = fmaf(x[i % 8], x[i % 8], 1);
    sink[threadIdx.x] = x[0] + x[1] + x[2] + x[3] + x[4] + x[5] + x[6] + x[7];
    __syncthreads();
    if (threadIdx.x == 0) cycles[1 - pass] = clock64() - start;
  }
}

// Wide shared accesses. Lane i uses element (i / group) % count of its warp's row.
#define SHARED_RATE(name, ...)                                                                               \
  extern "C" __global__ void name(long long* cycles, unsigned* sink, int group, int count, int bytes) {      \
    __shared__ __align__(16) unsigned words[4096];                                                           \
    for (int i = threadIdx.x; i < 4096; i += blockDim.x) words[i] = 0;                                       \
    const unsigned address =                                                                                 \
        __cvta_generic_to_shared(words) + threadIdx.x / 32 * 512 + threadIdx.x % 32 / group % count * bytes; \
    chain<unsigned>(cycles, sink, 0, [&](unsigned x) {                                                       \
      unsigned a = 0, b = 0, c = 0, d = 0;                                                                   \
      asm volatile(__VA_ARGS__ : "+r"(a), "+r"(b), "+r"(c), "+r"(d) : "r"(address));                         \
      return x ^ a ^ b ^ c ^ d;                                                                              \
    });                                                                                                      \
  }

SHARED_RATE(shared_load4, "ld.volatile.shared.u32 %0, [%4];")
SHARED_RATE(shared_load8, "ld.volatile.shared.v2.u32 {%0, %1}, [%4];")
SHARED_RATE(shared_load16, "ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%4];")
SHARED_RATE(shared_store4, "st.volatile.shared.u32 [%4], %0;")
SHARED_RATE(shared_store16, "st.volatile.shared.v4.u32 [%4], {%0, %1, %2, %3};")
