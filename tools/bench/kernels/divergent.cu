// Kernels whose lanes part ways. divergent.cl has the same in OpenCL.
// divergent.ptx is `nvcc -ptx -arch=sm_80 divergent.cu`, from CUDA 13.0.

// The length of the Collatz sequence of a number up to a million, so that a
// thread's work does not grow with `count`.
extern "C" __global__ void collatz(unsigned* steps, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  unsigned long long value = (i * 2654435761u >> 12) + 1;
  unsigned taken = 0;
  for (; value != 1; ++taken) {
    if (value % 2 == 0) {
      value /= 2;
    } else {
      value = 3 * value + 1;
    }
  }
  steps[i] = taken;
}

// The escape time of each pixel of a square picture.
extern "C" __global__ void mandelbrot(int* picture, int side) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const float real = 3.0f * column / side - 2.0f;
  const float imaginary = 3.0f * row / side - 1.5f;
  float x = 0;
  float y = 0;
  int time = 0;
  for (; time < 256 && x * x + y * y <= 4.0f; ++time) {
    const float next = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next;
  }
  picture[row * side + column] = time;
}

// Each thread walks at random, and each step is one of four loops of its own length.
extern "C" __global__ void branches(unsigned* results, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  unsigned state = i * 2654435761u;
  unsigned sum = 0;
  for (int step = 0; step < 16; ++step) {
    state = state * 1664525u + 1013904223u;
    const unsigned trips = (state >> 24) % 8;
    switch (state >> 30) {
      case 0:
        for (unsigned j = 0; j < trips; ++j) sum += sum >> 3 ^ j;
        break;
      case 1:
        for (unsigned j = 0; j < trips; ++j) sum = sum * sum + state;
        break;
      case 2:
        for (unsigned rest = state >> 26; rest != 0; rest &= rest - 1) sum += rest;
        break;
      default: sum ^= state;
    }
  }
  results[i] = sum;
}
