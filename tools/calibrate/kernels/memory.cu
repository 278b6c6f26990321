// Latencies and bandwidths of the caches and of DRAM, atomics, and the cost of starting blocks.

__device__ size_t threadIndex() { return blockIdx.x * static_cast<size_t>(blockDim.x) + threadIdx.x; }

// One block reads a sector of each line `warm` times. Then one thread follows 1024 dependent loads across
// them. The data are zeros, and `lines` is no multiple of 1021.
extern "C" __global__ void chase(long long* cycles, unsigned* data, unsigned lines, int warm) {
  unsigned zero = 0;
  for (int pass = 0; pass < warm; ++pass) {
    for (unsigned line = threadIdx.x; line < lines; line += blockDim.x) zero |= data[line * 32];
  }
  zero = __syncthreads_or(zero);
  if (threadIdx.x != 0) return;
  unsigned line = 0;
  const unsigned step = 1021 % lines;
  const long long start = clock64();
#pragma unroll 8
  for (int i = 0; i < 1024; ++i) {
    zero = data[line * 32 + zero];
    line += line + step < lines ? step : step - lines;
  }
  data[1] = zero;
  cycles[0] = clock64() - start;
}

// The whole grid sweeps `count` vectors past L1, with kLoads in flight for each thread.
template <int kLoads>
__device__ void sweep(const uint4* data, unsigned* sink, unsigned count, int passes) {
  const unsigned threads = gridDim.x * blockDim.x;
  unsigned sum = 0;
  for (int pass = 0; pass < passes; ++pass) {
#pragma unroll 1
    for (unsigned i = threadIndex(); i + (kLoads - 1) * threads < count; i += kLoads * threads) {
      uint4 values[kLoads];
      for (int j = 0; j < kLoads; ++j) values[j] = __ldcg(data + i + j * threads);
      for (int j = 0; j < kLoads; ++j) sum |= values[j].x ^ values[j].y ^ values[j].z ^ values[j].w;
    }
  }
  if (sum == 12345) sink[threadIndex()] = sum;
}

extern "C" __global__ void read1(const uint4* data, unsigned* sink, unsigned count, int passes) {
  sweep<1>(data, sink, count, passes);
}

extern "C" __global__ void read4(const uint4* data, unsigned* sink, unsigned count, int passes) {
  sweep<4>(data, sink, count, passes);
}

extern "C" __global__ void fill(uint4* data, unsigned*, unsigned count, int passes) {
  for (unsigned pass = 0; pass < passes; ++pass) {
    for (unsigned i = threadIndex(); i < count; i += gridDim.x * blockDim.x)
      __stcg(data + i, make_uint4(i, pass, i, i));
  }
}

extern "C" __global__ void copy(const uint4* from, uint4* to) { to[threadIndex()] = from[threadIndex()]; }

// One word in every `stride`.
extern "C" __global__ void read_strided(const unsigned* data, unsigned* sink, unsigned stride) {
  if (data[threadIndex() * stride] == 12345) sink[threadIndex()] = 1;
}

extern "C" __global__ void write_strided(unsigned* data, unsigned*, unsigned stride) {
  data[threadIndex() * stride] = 1;
}

// Thread i adds to word (i / group) % count.
template <typename T>
__device__ void addTo(T* data, unsigned group, unsigned count) {
  T* word = data + static_cast<unsigned>(threadIndex()) / group % count;
  for (int i = 0; i < 8; ++i) atomicAdd(word, static_cast<T>(threadIdx.x));
}

extern "C" __global__ void add_float(float* data, unsigned group, unsigned count) {
  addTo(data, group, count);
}
extern "C" __global__ void add_integer(unsigned* data, unsigned group, unsigned count) {
  addTo(data, group, count);
}

extern "C" __global__ void block_empty(unsigned*) {}
extern "C" __global__ void block_store(unsigned* data) { data[threadIndex()] = 1; }
extern "C" __global__ void block_load(unsigned* data) {
  if (data[threadIndex()] == 12345) data[threadIndex()] = 1;
}
