// Kernels written to the descriptions of gpu-stream and gpu-l2-stream in github.com/RRZE-HPC/gpu-benches.
// A thread has one element. In the second benchmark the index wraps, so that the arrays stay in L2.

constexpr int kWrap = 114560;

#define STREAM(name, index, ...)                                                                         \
  extern "C" __global__ void name(double* a, const double* __restrict__ b, const double* __restrict__ c, \
                                  const double* __restrict__ d, size_t n) {                              \
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;                                            \
    if (thread >= n) return;                                                                             \
    const int i = index;                                                                                 \
    __VA_ARGS__;                                                                                         \
  }

#define STREAMS(prefix, index)                          \
  STREAM(prefix##_write, index, a[i] = 0.25)            \
  STREAM(prefix##_read, index, if (b[i] == 7) a[i] = 1) \
  STREAM(prefix##_scale, index, a[i] = 1.5 * b[i])      \
  STREAM(prefix##_triad, index, a[i] = b[i] * d[i] + c[i])

STREAMS(dram, thread)
STREAMS(l2, thread % kWrap)
