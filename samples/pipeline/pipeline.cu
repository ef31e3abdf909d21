// An image pipeline in one stream: a denoising filter, four independent branches that each filter
// its result and equalise that in a single block, and a blend of the four.
// usage: pipeline [SIDE [FRAMES [PICTURE.pgm]]]
#include "../common/picture.h"
#include "../common/runtime_sample.h"

#include <cmath>
#include <numeric>

namespace {

enum Filter { BLUR, EDGES, ERODE, DILATE, FILTERS };
constexpr int levels = 256, radius = 2;
constexpr dim3 block(32, 8);

__host__ __device__ float filter_at(Filter filter, const float *in, int x, int y, int side) {
  if (x < radius || y < radius || x >= side - radius || y >= side - radius)
    return in[y * side + x];
  float sum = 0, least = 1, most = 0;
  for (int dy = -radius; dy <= radius; dy++)
    for (int dx = -radius; dx <= radius; dx++) {
      float value = in[(y + dy) * side + x + dx];
      sum += value;
      least = fminf(least, value);
      most = fmaxf(most, value);
    }
  float results[] = {sum / ((2 * radius + 1) * (2 * radius + 1)), most - least, least, most};
  return results[filter];
}

__host__ __device__ int level_of(float value) {
  return static_cast<int>(value * (levels - 1));
}

__global__ void apply(Filter filter, const float *in, float *out, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < side && y < side)
    out[y * side + x] = filter_at(filter, in, x, y, side);
}

/// Replaces each pixel by the share of the pixels that are no brighter. One block does it all.
__global__ void equalise(float *image, int count) {
  __shared__ int counts[levels];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += levels)
    atomicAdd(&counts[level_of(image[i])], 1);
  __syncthreads();
  for (int level = 1; level < levels && threadIdx.x == 0; level++)
    counts[level] += counts[level - 1];
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += levels)
    image[i] = static_cast<float>(counts[level_of(image[i])]) / count;
}

__host__ __device__ float blend_at(const float *branches, int i, int count) {
  float sum = 0;
  for (int filter = 0; filter < FILTERS; filter++)
    sum += branches[filter * count + i];
  return sum / FILTERS;
}

__global__ void blend(const float *branches, float *out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    out[i] = blend_at(branches, i, count);
}

std::vector<float> apply_on_host(Filter filter, const std::vector<float> &in, int side) {
  std::vector<float> out;
  for (int i = 0; i < side * side; i++)
    out.push_back(filter_at(filter, in.data(), i % side, i / side, side));
  return out;
}

std::vector<float> branches_on_host(const std::vector<float> &noisy, int side) {
  std::vector<float> clean = apply_on_host(BLUR, noisy, side), branches;
  for (int filter = 0; filter < FILTERS; filter++) {
    std::vector<float> image = apply_on_host(static_cast<Filter>(filter), clean, side);
    std::vector<int> counts(levels);
    for (float value : image)
      counts[level_of(value)]++;
    std::partial_sum(counts.begin(), counts.end(), counts.begin());
    for (float value : image)
      branches.push_back(static_cast<float>(counts[level_of(value)]) / (side * side));
  }
  return branches;
}

/// Rings under noise.
std::vector<float> make_image(int side) {
  Floats noise(random_floats(static_cast<size_t>(side) * side, 1));
  std::vector<float> image;
  for (int i = 0; i < side * side; i++) {
    int x = i % side, y = i / side;
    float rings = std::sin(40 * std::hypot(1.F * x / side - 0.4F, 1.F * y / side - 0.5F));
    image.push_back(0.35F * (1 + rings) + 0.25F * noise[i]);
  }
  return image;
}

} // namespace

int main(int argc, char **argv) {
  int side = number_argument(argc, argv, 1, 256), count = side * side;
  std::vector<float> image = make_image(side);
  float *noisy = to_device(image), *clean = on_device<float>(count), *out = on_device<float>(count);
  float *branches = on_device<float>(static_cast<size_t>(FILTERS) * count);

  dim3 grid(blocks_for(side, block.x), blocks_for(side, block.y));
  run_steps(number_argument(argc, argv, 2, 10), [&] {
    apply<<<grid, block>>>(BLUR, noisy, clean, side);
    for (int filter = 0; filter < FILTERS; filter++) {
      apply<<<grid, block>>>(static_cast<Filter>(filter), clean, branches + filter * count, side);
      equalise<<<1, levels>>>(branches + filter * count, count);
    }
    blend<<<blocks_for(count, levels), levels>>>(branches, out, count);
  });

  std::vector<float> result = to_host(out, count), expected = branches_on_host(image, side);
  bool is_right = true;
  for (int i = 0; i < count; i++)
    is_right &= std::abs(result[i] - blend_at(expected.data(), i, count)) < 1e-5;
  if (argc > 3)
    write_picture(argv[3], result, side);
  print_checksum(result.data(), count);
  return verdict(is_right);
}
