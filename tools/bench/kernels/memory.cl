// memory.cu, in OpenCL.

kernel void triad(global const float* b, global const float* c, global float* a, int count) {
  const int i = get_global_id(0);
  if (i < count) a[i] = b[i] + 3.0f * c[i];
}

kernel void transpose(global const float* in, global float* out, int side) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  out[column * side + row] = in[row * side + column];
}

kernel void gather(global const uint* indices, global const float* in, global float* out, int count) {
  const int i = get_global_id(0);
  if (i < count) out[i] = in[indices[i] % count];
}
