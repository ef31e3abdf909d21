// One Jacobi step. The cells of the border keep their values.

extern "C" __global__ void five_points(const float *in, float *out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
    return;
  int cell = y * width + x;
  out[cell] = 0.2F * (in[cell - width] + in[cell - 1] + in[cell] + in[cell + 1] + in[cell + width]);
}

extern "C" __global__ void seven_points(const float *in, float *out, int width, int height,
                                        int depth) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < 1 || y < 1 || z < 1 || x >= width - 1 || y >= height - 1 || z >= depth - 1)
    return;
  int plane = width * height, cell = z * plane + y * width + x;
  out[cell] = (1.0F / 7) * (in[cell - plane] + in[cell - width] + in[cell - 1] + in[cell] +
                            in[cell + 1] + in[cell + width] + in[cell + plane]);
}
