// k-means on points with whole coordinates, so that the sums are exact in any order.
// usage: kmeans [POINTS [STEPS]]
#include "../common/runtime_sample.h"

#include <algorithm>

constexpr int clusters = 16, dimensions = 4, block = 256;

struct Point {
  int at[dimensions];
};

struct Cluster {
  unsigned long long sums[dimensions], members;
};

__host__ __device__ int nearest(const Point &point, const Point *centres) {
  int best = 0, least = INT_MAX;
  for (int cluster = 0; cluster < clusters; cluster++) {
    int squares = 0;
    for (int axis = 0; axis < dimensions; axis++) {
      int distance = point.at[axis] - centres[cluster].at[axis];
      squares += distance * distance;
    }
    best = squares < least ? cluster : best;
    least = squares < least ? squares : least;
  }
  return best;
}

__host__ __device__ void move_centre(Point &centre, const Cluster &cluster) {
  for (int axis = 0; axis < dimensions && cluster.members > 0; axis++)
    centre.at[axis] = static_cast<int>(cluster.sums[axis] / cluster.members);
}

__global__ void assign(const Point *points, const Point *centres, int *labels, Cluster *totals,
                       int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Cluster &own = totals[labels[i] = nearest(points[i], centres)];
  atomicAdd(&own.members, 1);
  for (int axis = 0; axis < dimensions; axis++)
    atomicAdd(&own.sums[axis], points[i].at[axis]);
}

__global__ void recentre(Point *centres, const Cluster *totals) {
  move_centre(centres[threadIdx.x], totals[threadIdx.x]);
}

static std::vector<int> labels_on_host(const std::vector<Point> &points, std::vector<Point> centres,
                                       int steps) {
  std::vector<int> labels(points.size());
  for (int step = 0; step < steps; step++) {
    Cluster totals[clusters] = {};
    for (size_t i = 0; i < points.size(); i++) {
      Cluster &own = totals[labels[i] = nearest(points[i], centres.data())];
      own.members++;
      for (int axis = 0; axis < dimensions; axis++)
        own.sums[axis] += points[i].at[axis];
    }
    for (int cluster = 0; cluster < clusters; cluster++)
      move_centre(centres[cluster], totals[cluster]);
  }
  return labels;
}

int main(int argc, char **argv) {
  int n = std::max(number_argument(argc, argv, 1, 20000), clusters);
  int steps = number_argument(argc, argv, 2, 6);
  std::vector<Point> points(n);
  for (Point &point : points)
    std::generate_n(point.at, dimensions, [] { return lrand48() % 1000; });
  std::vector<Point> start(points.begin(), points.begin() + clusters);

  Point *d_points = to_device(points), *centres = to_device(start);
  int *labels = to_device(std::vector<int>(n));
  Cluster *totals = to_device(std::vector<Cluster>(clusters));
  run_steps(steps, [&] {
    CHECK(cudaMemsetAsync(totals, 0, clusters * sizeof *totals));
    assign<<<blocks_for(n, block), block>>>(d_points, centres, labels, totals, n);
    recentre<<<1, clusters>>>(centres, totals);
  });
  return verdict(to_host(labels, n) == labels_on_host(points, start, steps));
}
