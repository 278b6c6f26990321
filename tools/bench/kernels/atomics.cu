// Kernels that are mostly atomics. atomics.cl has the same in OpenCL.
// atomics.ptx is `nvcc -ptx -arch=sm_80 atomics.cu`, from CUDA 13.0.
constexpr int kBins = 256;

extern "C" __global__ void globalHistogram(const unsigned* values, unsigned* bins, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) atomicAdd(&bins[values[i] % kBins], 1);
}

// A block has a thread for each bin.
extern "C" __global__ void sharedHistogram(const unsigned* values, unsigned* bins, int count) {
  __shared__ unsigned own[kBins];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    atomicAdd(&own[values[i] % kBins], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

// Keeps the odd values. Each takes its place from one counter.
extern "C" __global__ void compact(const unsigned* values, unsigned* kept, unsigned* counter, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count && values[i] % 2 == 1) kept[atomicAdd(counter, 1)] = values[i];
}
