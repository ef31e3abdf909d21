// c = a * b, where a is rows x inner and b is inner x columns.
#define TILE 16

kernel void naive(global const float *a, global const float *b, global float *c, int rows,
                  int inner, int columns) {
  int column = get_global_id(0), row = get_global_id(1);
  if (row >= rows || column >= columns)
    return;
  float sum = 0;
  for (int k = 0; k < inner; k++)
    sum += a[row * inner + k] * b[k * columns + column];
  c[row * columns + column] = sum;
}

kernel void tiled(global const float *a, global const float *b, global float *c, int rows,
                  int inner, int columns) {
  local float tile_a[TILE][TILE], tile_b[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1);
  int column = get_group_id(0) * TILE + x, row = get_group_id(1) * TILE + y;
  float sum = 0;
  for (int start = 0; start < inner; start += TILE) {
    tile_a[y][x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;
    tile_b[y][x] = start + y < inner && column < columns ? b[(start + y) * columns + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++)
      sum += tile_a[y][k] * tile_b[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < rows && column < columns)
    c[row * columns + column] = sum;
}
