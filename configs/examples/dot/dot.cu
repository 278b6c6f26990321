// Adds x . y to *total. Each warp sums with shuffles, and each block then makes one atomic addition.
// nvcc -ptx -lineinfo -arch=sm_80 dot.cu
extern "C" __global__ void dot(const float* x, const float* y, float* total, int n) {
  __shared__ float ofWarp[32];
  float sum = 0;
#pragma unroll 1
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i] * y[i];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % 32 == 0) ofWarp[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
#pragma unroll 1
  for (unsigned warp = 1; warp < blockDim.x / 32; ++warp) sum += ofWarp[warp];
  atomicAdd(total, sum);
}
