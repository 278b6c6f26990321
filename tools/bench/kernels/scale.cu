// Kernels whose checks have much to remember, for scale_gpu.py.
// scale.ptx is `nvcc -ptx -arch=sm_80 scale.cu`, from CUDA 13.0.

template <typename T>
__device__ void scaleInPlace(T* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = 3 * values[i] + 1;
}

extern "C" __global__ void bytes(unsigned char* values, int count) { scaleInPlace(values, count); }
extern "C" __global__ void halves(unsigned short* values, int count) { scaleInPlace(values, count); }
extern "C" __global__ void words(unsigned* values, int count) { scaleInPlace(values, count); }

// Each element is counted up by two threads, in blocks far apart.
extern "C" __global__ void counters(unsigned* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&values[i], 1);
  atomicAdd(&values[count - 1 - i], 1);
}

// Each block publishes a value, and the last to do so adds them up.
extern "C" __global__ void lastBlock(const unsigned* in, unsigned* parts, unsigned* done, int count) {
  __shared__ bool isLast;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned value = __reduce_add_sync(~0u, i < count ? in[i] : 0);
  if (threadIdx.x % 32 == 0) parts[i / 32] = value;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) isLast = atomicAdd(done, 1) == gridDim.x - 1;
  __syncthreads();
  if (!isLast) return;
  __threadfence();
  unsigned sum = 0;
  for (int part = threadIdx.x; part < count / 32; part += blockDim.x) sum += __ldcg(&parts[part]);
  atomicAdd(&done[1], sum);
}

// Neighbours trade values through shared memory, again and again.
extern "C" __global__ void barriers(unsigned* values, int trips) {
  __shared__ unsigned ring[256];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int trip = 0; trip < trips; ++trip) {
    ring[threadIdx.x] = values[i];
    __syncthreads();
    values[i] = ring[(threadIdx.x + 1) % 256] + trip;
    __syncthreads();
  }
}

// The first thread of each warp takes one lock, again and again.
extern "C" __global__ void locks(unsigned* lock, volatile unsigned* total, int trips) {
  if (threadIdx.x % 32 != 0) return;
  for (int trip = 0; trip < trips; ++trip) {
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    *total = *total + 1;
    __threadfence();
    atomicExch(lock, 0);
  }
}
