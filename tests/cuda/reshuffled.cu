// Random work in several streams and threads, while devices come and go, against a host model.
// usage: reshuffled DEVICES SEED STEPS [THREADS]
#include "expect.h"

#include <gridsplit.h>

#include <algorithm>
#include <random>
#include <thread>

constexpr int width = 32, size = 128 * width, arrays = 6;
constexpr size_t bytes = size * sizeof(unsigned);

__device__ unsigned weight, visits, marks[size];

static __device__ int flat() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

static __host__ __device__ unsigned churned(unsigned value, int turns) {
  for (int turn = 0; turn < turns; turn++)
    value = value * 5 + (value >> 7);
  return value;
}

static __global__ void churn(unsigned *cells, int turns) {
  cells[flat()] = churned(cells[flat()], turns);
}

static __global__ void blur(const unsigned *in, unsigned *out) {
  out[flat()] = 3 * in[flat()] + in[max(flat() - 1, 0)] + in[min(flat() + 1, size - 1)];
}

static __global__ void transpose(const unsigned *in, unsigned *out) {
  out[flat()] += in[threadIdx.x * gridDim.x + blockIdx.x];
}

static __global__ void gather(const unsigned *in, unsigned *out) {
  out[flat()] += in[in[flat()] % size];
}

static __global__ void tally(const unsigned *in, unsigned *bins) {
  atomicAdd(&bins[in[flat()] % 8], in[flat()]);
}

static __global__ void weigh(unsigned *cells) {
  cells[flat()] = churned(cells[flat()] + weight + visits + marks[flat()], 50);
}

static __global__ void visit(const unsigned *in) {
  atomicAdd(&visits, in[flat()]);
}

static __global__ void mark(const unsigned *in) {
  marks[flat()] = in[flat()];
}

struct Array {
  unsigned *device;
  Words host;
};

class Worker {
public:
  Worker(int devices, unsigned seed, bool isAlone)
      : devices(devices), isAlone(isAlone), dice(seed) {
    for (int i = 0; i < arrays; i++)
      all.push_back({upload(counting(i, size)), counting(i, size)});
    CHECK(cudaStreamCreate(&streams[1]));
    CHECK(cudaStreamCreateWithFlags(&streams[2], cudaStreamNonBlocking));
    CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  }

  void run(int steps) {
    while (steps-- > 0) {
      int first = below(arrays), choice = below(isAlone ? 32 : 26);
      Array &in = all[first], &out = all[(first + 1 + below(arrays - 1)) % arrays];
      choice < 16   ? compute(choice, in, out)
      : choice < 26 ? disturb(choice - 16, in, out)
                    : share(choice - 26, in, out);
    }
    for (const Array &array : all)
      check(array);
  }

private:
  int below(int limit) { return static_cast<int>(dice() % limit); }

  void check(const Array &array) {
    Words found(size);
    CHECK(cudaMemcpyAsync(found.data(), array.device, bytes, cudaMemcpyDeviceToHost, stream));
    CHECK(cudaStreamSynchronize(stream));
    compare("found", found.data(), array.host.data(), size);
  }

  void stir(Array &array, int block, int blocks, int turns) {
    churn<<<blocks, width, 0, stream>>>(array.device + block * width, turns);
    for (int i = block * width; i < (block + blocks) * width; i++)
      array.host[i] = churned(array.host[i], turns);
  }

  void step(const Array &in, Array &out) {
    blur<<<size / width, width, 0, stream>>>(in.device, out.device);
    for (int i = 0; i < size; i++)
      out.host[i] =
          3 * in.host[i] + in.host[std::max(i - 1, 0)] + in.host[std::min(i + 1, size - 1)];
  }

  void compute(int choice, Array &in, Array &out) {
    if (choice < 8) {
      for (int i = 1 + below(6); i > 0; i--)
        stir(all[below(arrays)], below(4) * 31, 1, 200);
    } else if (choice < 10) {
      step(in, out);
    } else if (choice == 10) {
      for (int i = below(8) ? 2 : 60; i > 0; i--)
        step(in, out), step(out, in);
    } else if (choice == 11) {
      for (int i = below(8) ? 4 : 150; i > 0; i--)
        stir(all[i % 3], 0, 1, 20);
    } else if (choice == 12) {
      transpose<<<size / width, width, 0, stream>>>(in.device, out.device);
      for (int i = 0; i < size; i++)
        out.host[i] += in.host[i % width * (size / width) + i / width];
    } else if (choice == 13) {
      int count = below(2) ? size : width;
      gather<<<count / width, width, 0, stream>>>(in.device, out.device);
      for (int i = 0; i < count; i++)
        out.host[i] += in.host[in.host[i] % size];
    } else if (choice == 14) {
      int count = below(2) ? size : width;
      tally<<<count / width, width, 0, stream>>>(in.device, out.device);
      for (int i = 0; i < count; i++)
        out.host[in.host[i] % 8] += in.host[i];
    } else {
      stir(in, 0, size / width, 10);
    }
  }

  void useSomeDevices() {
    std::vector<int> some;
    for (int device = 0, odds = 2 + below(2); device < devices; device++)
      if (below(odds) == 0)
        some.push_back(device);
    CHECK(gridsplit_use_devices(some.data(), static_cast<int>(some.size())));
  }

  void turnTo(cudaStream_t next) {
    if (next == streams[2] || stream == streams[2]) {
      CHECK(cudaEventRecord(event, stream));
      CHECK(cudaStreamWaitEvent(next, event));
    }
    stream = next;
  }

  void disturb(int choice, Array &in, Array &out) {
    int from = below(size / 2), to = below(size / 2), count = 1 + below(size / 2);
    if (choice < 2) {
      useSomeDevices();
    } else if (choice < 4) {
      turnTo(streams[below(3)]);
    } else if (choice == 4) {
      CHECK(cudaMemcpyAsync(out.device + to, in.device + from, count * sizeof(unsigned),
                            cudaMemcpyDeviceToDevice, stream));
      std::copy_n(in.host.begin() + from, count, out.host.begin() + to);
    } else if (choice == 5) {
      CHECK(cudaMemsetAsync(out.device + to, 1, count * sizeof(unsigned), stream));
      std::fill_n(out.host.begin() + to, count, 0x01010101);
    } else if (choice == 6) {
      check(in);
    } else if (choice == 7) {
      CHECK(cudaLaunchHostFunc(stream, [](void *) {}, nullptr));
    } else {
      CHECK(choice == 8 ? cudaFreeAsync(out.device, stream) : cudaFree(out.device));
      CHECK(cudaMallocAsync(&out.device, bytes, stream));
      step(in, out);
    }
  }

  /// What only one thread may do: use the variables, and capture a stream.
  void share(int choice, Array &in, Array &out) {
    int count = below(2) ? size : width;
    if (choice == 0) {
      common = dice();
      CHECK(cudaMemcpyToSymbolAsync(weight, &common, sizeof common, 0, cudaMemcpyHostToDevice,
                                    stream));
    } else if (choice == 1) {
      visit<<<count / width, width, 0, stream>>>(in.device);
      visited = std::accumulate(in.host.begin(), in.host.begin() + count, visited);
    } else if (choice == 2) {
      mark<<<count / width, width, 0, stream>>>(in.device);
      std::copy_n(in.host.begin(), count, marked.begin());
    } else if (choice == 3 && stream && below(2)) {
      capture(in, out);
    } else {
      weigh<<<count / width, width, 0, stream>>>(out.device);
      for (int i = 0; i < count; i++)
        out.host[i] = churned(out.host[i] + common + visited + marked[i], 50);
    }
  }

  void capture(Array &in, Array &out) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    step(in, out);
    useSomeDevices();
    step(out, in);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph, 0));
    CHECK(cudaGraphLaunch(executable, stream));
    CHECK(cudaGraphExecDestroy(executable));
    CHECK(cudaGraphDestroy(graph));
  }

  int devices;
  bool isAlone;
  std::mt19937 dice;
  std::vector<Array> all;
  cudaStream_t streams[3] = {}, stream = nullptr;
  cudaEvent_t event = nullptr;
  unsigned common = 0, visited = 0;
  Words marked = Words(size);
};

int main(int argc, char **argv) {
  EXPECT(argc >= 4);
  int threads = argc > 4 ? atoi(argv[4]) : 1;
  std::vector<std::thread> workers;
  for (int i = 0; i < threads; i++)
    workers.emplace_back(
        [=] { Worker(atoi(argv[1]), atoi(argv[2]) + 1000 * i, threads == 1).run(atoi(argv[3])); });
  for (std::thread &worker : workers)
    worker.join();
  CHECK(cudaDeviceReset());
  return puts("PASS") < 0;
}
