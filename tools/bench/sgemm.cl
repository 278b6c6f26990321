// sgemm.cu, in OpenCL.
#define TILE 16

kernel void sgemm(global const float* left, global const float* right, global float* product, int rows,
                  int columns, int terms) {
  local float leftTile[TILE][TILE];
  local float rightTile[TILE][TILE];
  const int x = get_local_id(0);
  const int y = get_local_id(1);
  const int row = get_group_id(1) * TILE + y;
  const int column = get_group_id(0) * TILE + x;
  float total = 0;
  for (int base = 0; base < terms; base += TILE) {
    leftTile[y][x] = row < rows && base + x < terms ? left[row * terms + base + x] : 0;
    rightTile[y][x] = column < columns && base + y < terms ? right[(base + y) * columns + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int term = 0; term < TILE; ++term) total += leftTile[y][term] * rightTile[term][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < rows && column < columns) product[row * columns + column] = total;
}
