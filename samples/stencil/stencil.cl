// One Jacobi step. The cells of the border keep their values.

kernel void stencil5(global const float *in, global float *out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
    return;
  int cell = y * width + x;
  out[cell] = 0.2f * (in[cell - width] + in[cell - 1] + in[cell] + in[cell + 1] + in[cell + width]);
}

kernel void stencil25(global const float *in, global float *out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < 2 || y < 2 || x >= width - 2 || y >= height - 2)
    return;
  float sum = 0;
  for (int dy = -2; dy <= 2; dy++)
    for (int dx = -2; dx <= 2; dx++)
      sum += in[(y + dy) * width + x + dx];
  out[y * width + x] = 0.04f * sum;
}
