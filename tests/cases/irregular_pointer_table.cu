// expect: correct
// Rows are reached through a pointer table, and pointers stored by one kernel are followed by the
// next.
#include "check.h"

__global__ void scale_rows(int *const *rows, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    rows[blockIdx.y][i] *= blockIdx.y + 2;
}

__global__ void link_larger(int *a, int *b, int **links, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    links[i] = a[i] > b[n - 1 - i] ? &a[i] : &b[n - 1 - i];
}

__global__ void follow(int *const *links, int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = *links[n - 1 - i];
}

int main() {
  const int n = 5009, blocks = (n + 127) / 128;
  auto ha = filled<int>(n, 27, 1000), hb = filled<int>(n, 28, 1000);
  int *a;
  CHECK(cudaMalloc(&a, ha.size() * sizeof(int)));
  CHECK(cudaMemcpy(a, ha.data(), ha.size() * sizeof(int), cudaMemcpyHostToDevice));
  int *b;
  CHECK(cudaMalloc(&b, hb.size() * sizeof(int)));
  CHECK(cudaMemcpy(b, hb.data(), hb.size() * sizeof(int), cudaMemcpyHostToDevice));
  std::vector<int *> table = {a, b};
  int **rows;
  CHECK(cudaMalloc(&rows, table.size() * sizeof(int *)));
  CHECK(cudaMemcpy(rows, table.data(), table.size() * sizeof(int *), cudaMemcpyHostToDevice));
  int **links;
  CHECK(cudaMalloc(&links, n * sizeof(int *)));
  int *out;
  CHECK(cudaMalloc(&out, n * sizeof(int)));
  link_larger<<<blocks, 128>>>(a, b, links, n);
  scale_rows<<<dim3(blocks, 2), 128>>>(rows, n);
  follow<<<blocks, 128>>>(links, out, n);
  std::vector<int> want(n);
  for (int i = 0; i < n; i++)
    want[n - 1 - i] = ha[i] > hb[n - 1 - i] ? 2 * ha[i] : 3 * hb[n - 1 - i];
  for (int &v : hb)
    v *= 3;
  std::vector<int> got_out(want.size());
  CHECK(cudaMemcpy(got_out.data(), out, want.size() * sizeof(int), cudaMemcpyDeviceToHost));
  compare("out", got_out.data(), want.data(), want.size());
  std::vector<int> got_b(hb.size());
  CHECK(cudaMemcpy(got_b.data(), b, hb.size() * sizeof(int), cudaMemcpyDeviceToHost));
  compare("b", got_b.data(), hb.data(), hb.size());
  CHECK(cudaGetLastError());
  puts("PASS");
}
