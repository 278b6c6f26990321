// Averages each element with the next one of its block. A __syncthreads() is missing between the two steps.
// nvcc -ptx -lineinfo -arch=sm_80 smooth.cu
extern "C" __global__ void smooth(const float* x, float* y) {
  __shared__ float tile[128];
  const int i = blockIdx.x * 128 + threadIdx.x;
  tile[threadIdx.x] = x[i];
  y[i] = (x[i] + tile[(threadIdx.x + 1) % 128]) / 2;
}
