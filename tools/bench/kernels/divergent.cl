// divergent.cu, in OpenCL.

kernel void collatz(global uint* steps, int count) {
  const int i = get_global_id(0);
  if (i >= count) return;
  ulong value = (i * 2654435761u >> 12) + 1;
  uint taken = 0;
  for (; value != 1; ++taken) {
    if (value % 2 == 0) {
      value /= 2;
    } else {
      value = 3 * value + 1;
    }
  }
  steps[i] = taken;
}

kernel void mandelbrot(global int* picture, int side) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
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

kernel void branches(global uint* results, int count) {
  const int i = get_global_id(0);
  if (i >= count) return;
  uint state = i * 2654435761u;
  uint sum = 0;
  for (int step = 0; step < 16; ++step) {
    state = state * 1664525u + 1013904223u;
    const uint trips = (state >> 24) % 8;
    switch (state >> 30) {
      case 0:
        for (uint j = 0; j < trips; ++j) sum += sum >> 3 ^ j;
        break;
      case 1:
        for (uint j = 0; j < trips; ++j) sum = sum * sum + state;
        break;
      case 2:
        for (uint rest = state >> 26; rest != 0; rest &= rest - 1) sum += rest;
        break;
      default: sum ^= state;
    }
  }
  results[i] = sum;
}
