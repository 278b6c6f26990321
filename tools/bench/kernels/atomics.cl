// atomics.cu, in OpenCL.
#define BINS 256

kernel void globalHistogram(global const uint* values, global uint* bins, int count) {
  const int i = get_global_id(0);
  if (i < count) atomic_add(&bins[values[i] % BINS], 1);
}

kernel void sharedHistogram(global const uint* values, global uint* bins, int count) {
  local uint own[BINS];
  own[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < count; i += get_global_size(0))
    atomic_add(&own[values[i] % BINS], 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&bins[get_local_id(0)], own[get_local_id(0)]);
}

kernel void compact(global const uint* values, global uint* kept, global uint* counter, int count) {
  const int i = get_global_id(0);
  if (i < count && values[i] % 2 == 1) kept[atomic_add(counter, 1)] = values[i];
}
