// A volume ray caster that skips empty space, so that most of its work is in a few rows.
// usage: raycast [SIDE [FRAMES [VOXELS [PICTURE.pgm]]]]
#include "../common/picture.h"
#include "../common/runtime_sample.h"

#include <cmath>

namespace {

constexpr int brick = 8, samples_a_voxel = 4;
constexpr dim3 block(32, 4);

struct Volume {
  const float *densities;
  const unsigned char *is_filled; ///< Of each brick, and of the voxels next to it.
  int side;
};

__host__ __device__ float mix(float a, float b, float share) {
  return a + (b - a) * share;
}

__host__ __device__ float density_at(const Volume &volume, float x, float y, float z) {
  int i = static_cast<int>(x), j = static_cast<int>(y), k = static_cast<int>(z), n = volume.side;
  const float *corner = volume.densities + (k * n + j) * n + i;
  auto along_x = [&](int offset) { return mix(corner[offset], corner[offset + 1], x - i); };
  return mix(mix(along_x(0), along_x(n), y - j), mix(along_x(n * n), along_x(n * n + n), y - j),
             z - k);
}

/// Rays run along z, and their light fades with depth.
__host__ __device__ float cast_ray(const Volume &volume, int column, int row, int side) {
  int bricks = volume.side / brick, last = (volume.side - 1) * samples_a_voxel;
  float scale = (volume.side - 1.F) / side, x = (column + 0.5F) * scale, y = (row + 0.5F) * scale;
  int first_brick = static_cast<int>(y) / brick * bricks + static_cast<int>(x) / brick;
  float light = 0, clearness = 1;
  for (int step = 0; step < last;) {
    if (!volume.is_filled[step / (brick * samples_a_voxel) * bricks * bricks + first_brick]) {
      step += brick * samples_a_voxel;
      continue;
    }
    float opacity =
        12 * density_at(volume, x, y, static_cast<float>(step) / samples_a_voxel) / last;
    light += clearness * opacity * (1.4F - static_cast<float>(step++) / last);
    clearness *= 1 - opacity;
  }
  return light;
}

__global__ void render(Volume volume, float *picture, int side) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < side && row < side)
    picture[row * side + column] = cast_ray(volume, column, row, side);
}

/// A rippled ball, off the centre, and a small moon.
std::vector<float> make_scene(int n) {
  std::vector<float> densities;
  for (int index = 0; index < n * n * n; index++) {
    int i = index % n, j = index / n % n, k = index / n / n;
    float x = 1.F * i / n, y = 1.F * j / n, z = 1.F * k / n;
    float ball = std::hypot(x - 0.45F, y - 0.35F, z - 0.5F) / 0.3F;
    float moon = std::hypot(x - 0.8F, y - 0.8F, z - 0.3F) / 0.08F;
    float ripples = 0.55F + 0.45F * std::sin(30 * x) * std::sin(30 * y + 9 * z);
    densities.push_back(ball < 1 ? ripples * (1 - ball * ball) : moon < 1 ? 1 - moon : 0);
  }
  return densities;
}

std::vector<unsigned char> find_filled_bricks(const std::vector<float> &densities, int n) {
  int bricks = n / brick;
  std::vector<unsigned char> is_filled(static_cast<size_t>(bricks) * bricks * bricks);
  for (int index = 0; index < n * n * n; index++)
    for (int corner = 0; corner < 8 && densities[index] > 0; corner++) {
      auto along = [&](int voxel, int axis) {
        return std::max(voxel - (corner >> axis & 1), 0) / brick;
      };
      is_filled[(along(index / n / n, 2) * bricks + along(index / n % n, 1)) * bricks +
                along(index % n, 0)] = 1;
    }
  return is_filled;
}

} // namespace

int main(int argc, char **argv) {
  int side = number_argument(argc, argv, 1, 256), frames = number_argument(argc, argv, 2, 4);
  int n = blocks_for(number_argument(argc, argv, 3, 64), brick) * brick;
  std::vector<float> densities = make_scene(n);
  std::vector<unsigned char> is_filled = find_filled_bricks(densities, n);
  Volume on_host = {densities.data(), is_filled.data(), n};
  Volume volume = {to_device(densities), to_device(is_filled), n};
  size_t count = static_cast<size_t>(side) * side;
  float *picture = on_device<float>(count);

  dim3 grid(blocks_for(side, block.x), blocks_for(side, block.y));
  run_steps(frames, [&] { render<<<grid, block>>>(volume, picture, side); });

  std::vector<float> result = to_host(picture, count);
  bool is_right = true;
  for (size_t i = 0; i < count; i += checking_stride(count, 4096))
    is_right &= std::abs(result[i] - cast_ray(on_host, i % side, i / side, side)) < 1e-3;
  if (argc > 4)
    write_picture(argv[4], result, side);
  print_checksum(result.data(), count);
  return verdict(is_right);
}
