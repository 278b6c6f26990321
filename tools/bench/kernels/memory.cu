// Kernels that only move data. memory.cl has the same in OpenCL.
// memory.ptx is `nvcc -ptx -arch=sm_80 memory.cu`, from CUDA 13.0.

extern "C" __global__ void triad(const float* b, const float* c, float* a, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) a[i] = b[i] + 3.0f * c[i];
}

// The naive one, whose stores are a row apart.
extern "C" __global__ void transpose(const float* in, float* out, int side) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  out[column * side + row] = in[row * side + column];
}

extern "C" __global__ void gather(const unsigned* indices, const float* in, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[indices[i] % count];
}
