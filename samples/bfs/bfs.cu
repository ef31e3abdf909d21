// Breadth-first search of a random graph, a level a launch, until no thread finds a new vertex.
// usage: bfs [VERTICES]
#include "../common/runtime_sample.h"

constexpr int block = 256, unseen = -1;

// Threads that find the same vertex all store the same level.
__global__ void expand(const int *start, const int *edges, int *levels, int level, bool *found,
                       int n) {
  int vertex = blockIdx.x * blockDim.x + threadIdx.x;
  if (vertex >= n || levels[vertex] != level)
    return;
  for (int k = start[vertex]; k < start[vertex + 1]; k++)
    if (levels[edges[k]] == unseen) {
      levels[edges[k]] = level + 1;
      *found = true;
    }
}

static void search_on_host(const std::vector<int> &start, const std::vector<int> &edges,
                           std::vector<int> &levels) {
  std::vector<int> queue{0};
  for (size_t next = 0; next < queue.size(); next++)
    for (int vertex = queue[next], k = start[vertex]; k < start[vertex + 1]; k++)
      if (levels[edges[k]] == unseen) {
        levels[edges[k]] = levels[vertex] + 1;
        queue.push_back(edges[k]);
      }
}

int main(int argc, char **argv) {
  int n = number_argument(argc, argv, 1, 30000);
  std::vector<int> start{0}, edges, levels(n, unseen);
  for (int vertex = 0; vertex < n; vertex++) {
    for (long degree = 1 + lrand48() % 6; degree > 0; degree--)
      edges.push_back(static_cast<int>(lrand48() % n));
    start.push_back(static_cast<int>(edges.size()));
  }
  levels[0] = 0;

  int *d_start = to_device(start), *d_edges = to_device(edges), *d_levels = to_device(levels),
      level = 0;
  bool *d_found = nullptr;
  CHECK(cudaMalloc(&d_found, sizeof(bool)));
  for (bool found = true; found; level++) {
    CHECK(cudaMemset(d_found, 0, sizeof found));
    expand<<<blocks_for(n, block), block>>>(d_start, d_edges, d_levels, level, d_found, n);
    CHECK(cudaMemcpy(&found, d_found, sizeof found, cudaMemcpyDeviceToHost));
  }
  printf("levels: %d\n", level);
  search_on_host(start, edges, levels);
  return verdict(to_host(d_levels, n) == levels);
}
