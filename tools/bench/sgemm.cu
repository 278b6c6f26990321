// The textbook tiled product, one element a thread. sgemm.cl is the same kernel in OpenCL.
// sgemm.ptx is `nvcc -ptx -arch=sm_80 sgemm.cu`, from CUDA 13.0.
constexpr int kTile = 16;

extern "C" __global__ void sgemm(const float* left, const float* right, float* product, int rows, int columns,
                                 int terms) {
  __shared__ float leftTile[kTile][kTile];
  __shared__ float rightTile[kTile][kTile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * kTile + y;
  const int column = blockIdx.x * kTile + x;
  float total = 0;
  for (int base = 0; base < terms; base += kTile) {
    leftTile[y][x] = row < rows && base + x < terms ? left[row * terms + base + x] : 0;
    rightTile[y][x] = column < columns && base + y < terms ? right[(base + y) * columns + column] : 0;
    __syncthreads();
    for (int term = 0; term < kTile; ++term) total += leftTile[y][term] * rightTile[term][x];
    __syncthreads();
  }
  if (row < rows && column < columns) product[row * columns + column] = total;
}
