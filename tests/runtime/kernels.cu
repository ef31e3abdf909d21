// Kernels for the runtime's tests. All arithmetic is on integers, so results compare exactly.
#define KERNEL extern "C" __global__ void

__device__ int flat() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

KERNEL mix(const unsigned *in, unsigned *out, int n, int reach) {
  int i = flat();
  if (i < n)
    out[i] = 3 * out[i] + in[max(i - reach, 0)] + 5 * in[min(i + reach, n - 1)];
}

KERNEL reverse(const unsigned *in, unsigned *out, int n, int add) {
  int i = flat();
  if (i < n)
    out[n - 1 - i] = in[i] + add;
}

KERNEL some(const unsigned *in, unsigned *out, int n, int bit) {
  int i = flat();
  if (i < n && in[i] >> bit % 32 & 1)
    out[i] = i;
}

KERNEL thirds(const unsigned *in, unsigned *out, int n, int add) {
  int i = 3 * flat();
  if (i < n)
    out[i] = in[i] + add;
}

KERNEL scatter(const unsigned *in, unsigned *out, int n, int add) {
  if (flat() < n)
    atomicAdd(&out[in[flat()] % n], add);
}

KERNEL by_axis(unsigned *out, int stride_x, int stride_y, int stride_z) {
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  out[flat() * stride_x + y * stride_y + blockIdx.z * stride_z] +=
      gridDim.x + gridDim.y + gridDim.z;
}

// Either axis is safe, since nothing is written, but only one follows the data.
KERNEL look(const unsigned *in, unsigned *never, int stride_x, int stride_y) {
  if (in[blockIdx.x * stride_x + blockIdx.y * stride_y + threadIdx.x] == 1234567 && stride_x < 0)
    *never = 1;
}

KERNEL ticket(unsigned *counter, unsigned *out) {
  out[atomicAdd(counter, 1)] += 1;
}

KERNEL through_table(unsigned **table) {
  table[0][flat()] += 1;
}

KERNEL through_shared(unsigned **table) {
  __shared__ unsigned *row;
  if (threadIdx.x == 0)
    row = table[0];
  __syncthreads();
  row[flat()] += 1;
}

KERNEL wrapping(unsigned *out, int big) {
  out[(flat() + big) + big + 2] = flat();
}

KERNEL watcher(volatile unsigned *cells, int distance) {
  cells[flat()] = cells[flat() + distance] | 1;
}

struct Bundle {
  char tag;
  const unsigned *optional;
  double scale;
  unsigned *out;
  int n;
};

KERNEL bundled(short bias, Bundle bundle) {
  if (flat() < bundle.n)
    bundle.out[flat()] =
        (bundle.optional ? bundle.optional[flat()] : bundle.tag) * bundle.scale + bias;
}

KERNEL flip_blocks(unsigned *cells, int last) {
  extern __shared__ unsigned tile[];
  tile[last - threadIdx.x] = cells[flat()];
  __syncthreads();
  cells[flat()] = tile[last - (blockDim.x - 1 - threadIdx.x)];
}

KERNEL trap_in_last_block(unsigned *out) {
  out[flat()] = 1;
  if (blockIdx.x == gridDim.x - 1)
    __trap();
}

__device__ unsigned offset_variable;

KERNEL add_variable(unsigned *out) {
  out[flat()] += offset_variable;
}

KERNEL stride_over(unsigned *cells, int n) {
  for (int i = flat(); i < n; i += gridDim.x * blockDim.x)
    cells[i] = 3 * cells[i] + i;
}

KERNEL below_row(unsigned *cells, int first) {
  if (static_cast<int>(blockIdx.y) >= first)
    cells[blockIdx.y * gridDim.x * blockDim.x + flat()] += 1;
}

KERNEL triangle(unsigned *cells) {
  for (int k = 0; k < flat(); k++)
    cells[flat()] += cells[flat()] >> 3 ^ k;
}

KERNEL gather(const unsigned *where, const unsigned *in, unsigned *out) {
  out[flat()] = in[where[flat()] + offset_variable];
}

KERNEL place(const unsigned *where, unsigned *out) {
  out[where[flat()]] = flat();
}

KERNEL two_widths(const unsigned *where, unsigned *out) {
  if (where[flat()] == 0)
    *out = 0x01010101;
  if (where[flat()] == 1)
    *reinterpret_cast<char *>(out) = 1;
}

KERNEL two_operators(unsigned *total) {
  atomicAdd(total, 2);
  atomicOr(total, 1);
}

KERNEL peeks(unsigned *total, unsigned *out) {
  atomicAdd(total, 1);
  out[flat()] = *total;
}

KERNEL swaps(unsigned *total) {
  atomicCAS(total, 0, 5);
}

KERNEL extremes(long long *signed_ends, double *sums, int n) {
  atomicMin(signed_ends, 7LL - flat());
  atomicMax(signed_ends + 1, -9LL - flat());
  atomicAdd(sums + (n < 0), 0.5);
}

KERNEL clear_through(unsigned **table, int n) {
  unsigned *cells = table[0];
  cells[flat()] = flat() < n ? 0 : cells[flat()];
}

// The kernels below are for loops. No footprint depends on a `salt`.
KERNEL blur(const unsigned *in, unsigned *out, int n, int reach, float salt) {
  int i = flat();
  if (i < n)
    out[i] = in[max(i - reach, 0)] + 3 * in[i] + 5 * in[min(i + reach, n - 1)] + (int)salt;
}

KERNEL blur_some(const unsigned *in, unsigned *out, int n, int reach, float salt) {
  int i = flat();
  if (i < n && in[i] >> 3 & 1)
    out[i] = in[max(i - reach, 0)] + in[min(i + reach, n - 1)] + (int)salt;
}

__constant__ unsigned weight;

KERNEL weigh(const unsigned *in, unsigned *out, int n) {
  if (flat() < n)
    out[flat()] = in[flat()] + weight;
}

KERNEL add_up(const unsigned *in, unsigned *total, int n) {
  if (flat() < n)
    atomicAdd(total, in[flat()]);
}

KERNEL relax(const unsigned *in, unsigned *out, int width, int height, int depth, float salt) {
  int x = flat(), y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < 1 || x >= width - 1 || y < 1 || y >= height - 1 || z >= depth)
    return;
  int i = (z * height + y) * width + x;
  unsigned sum = in[i] + 3 * in[i - 1] + 5 * in[i + 1] + 7 * in[i - width] + 9 * in[i + width];
  if (z > 0)
    sum += 11 * in[i - width * height];
  if (z < depth - 1)
    sum += 13 * in[i + width * height];
  out[i] = sum + (int)salt;
}

// Two blocks may write each word of `marks`, and the data says which does.
KERNEL mark_pairs(const unsigned *in, unsigned *out, unsigned *marks, const unsigned *which) {
  out[flat()] = in[flat()];
  if (threadIdx.x == 0 && which[blockIdx.x])
    marks[blockIdx.x / 2] = in[flat()];
}

// The order within a block differs from run to run.
KERNEL shuffle_blocks(const unsigned *in, unsigned *out) {
  __shared__ unsigned tile[32], count;
  count = 0;
  __syncthreads();
  tile[atomicAdd(&count, 1)] = in[flat()];
  __syncthreads();
  out[flat()] = tile[threadIdx.x];
}

KERNEL trap_if_salty(unsigned *out, float salt) {
  out[flat()] += 1;
  if (salt > 0 && blockIdx.x == gridDim.x - 1)
    __trap();
}

KERNEL stir(unsigned *states, int rounds) {
  unsigned &state = states[blockIdx.x * blockDim.x + threadIdx.x];
  for (int round = 0; round < rounds; round++)
    state = (state ^ state >> 15) * 747796405 + 1;
}

KERNEL mandelbrot(unsigned *counts, float top, float step) {
  int column = threadIdx.x, row = blockIdx.x, count = 0;
  float real = -2 + 2.5F * column / blockDim.x, imaginary = top + step * row;
  for (float x = 0, y = 0; count < 300 && x * x + y * y < 4; count++) {
    float next = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next;
  }
  counts[row * blockDim.x + column] = count;
}
