// A square filter over a square image, with its weights in constant memory and a tile in shared memory.
// The sizes come from the command line: see ../filter_variants.py.

constexpr int kBorder = FILTER - 1;
constexpr int kSource = IMAGE + kBorder;
constexpr int kColumns = THREADS_X * EACH_X;
constexpr int kRows = THREADS_Y * EACH_Y;
constexpr bool kDivides = IMAGE % kColumns == 0 && IMAGE % kRows == 0;

__constant__ float weights[FILTER * FILTER];

__device__ __forceinline__ bool isInside(int row, int column, int side) {
  return kDivides || (row < side && column < side);
}

extern "C" __global__ void filter(float* result, const float* source) {
  __shared__ float tile[kRows + kBorder][PITCH];
  const int firstRow = blockIdx.y * kRows;
  const int firstColumn = blockIdx.x * kColumns;
#pragma unroll
  for (int r = threadIdx.y; r < kRows + kBorder; r += THREADS_Y) {
#pragma unroll
    for (int c = threadIdx.x; c < kColumns + kBorder; c += THREADS_X) {
      if (isInside(firstRow + r, firstColumn + c, kSource))
        tile[r][c] = source[(firstRow + r) * kSource + firstColumn + c];
    }
  }
  __syncthreads();

  const float* corner = &tile[threadIdx.y][threadIdx.x];
  float sums[EACH_Y][EACH_X] = {};
#pragma unroll
  for (int w = 0; w < FILTER * FILTER; ++w) {
    const float* tap = corner + (w / FILTER * PITCH) + (w % FILTER);
#pragma unroll
    for (int j = 0; j < EACH_Y; ++j) {
#pragma unroll
      for (int i = 0; i < EACH_X; ++i) sums[j][i] += weights[w] * tap[j * THREADS_Y * PITCH + i * THREADS_X];
    }
  }

#pragma unroll
  for (int j = 0; j < EACH_Y; ++j) {
#pragma unroll
    for (int i = 0; i < EACH_X; ++i) {
      const int row = firstRow + threadIdx.y + j * THREADS_Y;
      const int column = firstColumn + threadIdx.x + i * THREADS_X;
      if (isInside(row, column, IMAGE)) result[row * IMAGE + column] = sums[j][i];
    }
  }
}
