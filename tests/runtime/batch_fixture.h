// A program whose buffers have twins on the host, and which counts the runtime's driver calls.
#pragma once

#include "tests/runtime/fixture.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <optional>

extern "C" {
#include "runtime/api/session.h"
}

struct Twin {
  CUdeviceptr device = 0;
  Words host;

  int size() const { return static_cast<int>(host.size()); }
  unsigned clamped(int i) const { return host[std::clamp(i, 0, size() - 1)]; }
};

struct Volume {
  int width, height, depth;

  int size() const { return width * height * depth; }
};

/// Counts the calls through one entry of the driver's table, while it lives.
template <auto entry> class Spy {
public:
  Spy() {
    gs_lock();
    calls = 0;
    original = gs_driver.*entry;
    gs_driver.*entry = [](auto... arguments) {
      calls++;
      CUresult result = before ? before() : CUDA_SUCCESS;
      return result == CUDA_SUCCESS ? original(arguments...) : result;
    };
    gs_unlock();
  }
  ~Spy() {
    gs_lock();
    gs_driver.*entry = original;
    before = nullptr;
    gs_unlock();
  }

  static inline std::atomic<int> calls;
  static inline CUresult (*before)(); ///< Its error takes the call's place.

private:
  static inline std::remove_reference_t<decltype(gs_driver.*entry)> original;
};

using GraphLaunches = Spy<&gs_driver_table::cuGraphLaunch>;
using KernelLaunches = Spy<&gs_driver_table::cuLaunchKernel>;

class Twins : public Program {
protected:
  void SetUp() override {
    ASSERT_EQ(cuInit(0), CUDA_SUCCESS);
    settings = gs_settings_in_use;
    speed = gs_devices.instructions_per_second;
    graphs.emplace();
    configure();
    Program::SetUp();
  }
  void TearDown() override {
    Program::TearDown();
    graphs.reset();
    gs_settings_in_use = settings;
    gs_devices.instructions_per_second = speed;
  }

  void renewContext() {
    Program::TearDown();
    functions.clear();
    Program::SetUp();
  }

  /// May change the settings, before there is a context.
  virtual void configure() {}

  /// A launch of a thousand threads then looks as if it took some 100 microseconds.
  static void makeSmallLaunchesPay() { gs_devices.instructions_per_second = 2e8; }

  static uint64_t blocksRun() {
    flush();
    uint64_t blocks = 0;
    for (const gs_device_record &device : gs_report.devices)
      blocks += device.blocks;
    return blocks;
  }

  static Twin twin(const Words &words) { return {upload(words), words}; }

  static Twin noise(int count, unsigned seed = 1) {
    Words words(count);
    for (unsigned &word : words)
      word = (seed = seed * 1664525 + 1013904223) >> 7;
    return twin(words);
  }

  void expectSame(const Twin &cells) {
    OK(cuStreamSynchronize(stream));
    Words found = download(cells.device, cells.size());
    auto wrong = std::mismatch(found.begin(), found.end(), cells.host.begin()).first;
    EXPECT_EQ(wrong - found.begin(), cells.size()) << "which is the first wrong word";
  }

  template <typename... Arguments> void queue(const char *name, Shape shape, Arguments... values) {
    // Looking a function up would flush the batch.
    CUfunction &function = functions[name];
    function = function ? function : kernel(name);
    void *pointers[] = {static_cast<void *>(&values)...};
    OK(cuLaunchKernel(function, shape.grid[0], shape.grid[1], shape.grid[2], shape.block[0],
                      shape.block[1], shape.block[2], 0, stream, pointers, nullptr));
    blocksAsked += static_cast<uint64_t>(shape.grid[0]) * shape.grid[1] * shape.grid[2];
  }

  void blur(const Twin &in, Twin &out, int reach = 1, int salt = 0) {
    queue("blur", linear(in.size()), in.device, out.device, in.size(), reach, 1.F * salt);
    for (int i = 0; i < in.size(); i++)
      out.host[i] = in.clamped(i - reach) + 3 * in.host[i] + 5 * in.clamped(i + reach) + salt;
  }

  void blurSome(const Twin &in, Twin &out, int reach, int salt) {
    queue("blur_some", linear(in.size()), in.device, out.device, in.size(), reach, 1.F * salt);
    for (int i = 0; i < in.size(); i++)
      if (in.host[i] >> 3 & 1)
        out.host[i] = in.clamped(i - reach) + in.clamped(i + reach) + salt;
  }

  void mix(const Twin &in, Twin &out, int reach) {
    queue("mix", linear(in.size()), in.device, out.device, in.size(), reach);
    for (int i = 0; i < in.size(); i++)
      out.host[i] = 3 * out.host[i] + in.clamped(i - reach) + 5 * in.clamped(i + reach);
  }

  void weigh(const Twin &in, Twin &out) {
    queue("weigh", linear(in.size()), in.device, out.device, in.size());
    for (int i = 0; i < in.size(); i++)
      out.host[i] = in.host[i] + weight;
  }

  void addUp(const Twin &in, Twin &total) {
    queue("add_up", linear(in.size()), in.device, total.device, in.size());
    total.host[0] = std::accumulate(in.host.begin(), in.host.end(), total.host[0]);
  }

  /// `where` has whole blocks.
  void gather(const Twin &where, const Twin &in, Twin &out) {
    queue("gather", linear(where.size()), where.device, in.device, out.device);
    for (int i = 0; i < where.size(); i++)
      out.host[i] = in.host[where.host[i]];
  }

  void relax(const Twin &in, Twin &out, Volume volume, int salt) {
    auto [width, height, depth] = volume;
    Shape shape = {{(width + 3U) / 4, (height + 1U) / 2, (depth + 1U) / 2},
                   {4, 2, depth > 1 ? 2U : 1U}};
    queue("relax", shape, in.device, out.device, width, height, depth, 1.F * salt);
    const Words &old = in.host;
    for (int i = 0, plane = width * height; i < volume.size(); i++)
      if ((i + 1) % width > 1 && (i / width + 1) % height > 1)
        out.host[i] = old[i] + 3 * old[i - 1] + 5 * old[i + 1] + 7 * old[i - width] +
                      9 * old[i + width] + (i >= plane ? 11 * old[i - plane] : 0) +
                      (i + plane < volume.size() ? 13 * old[i + plane] : 0) + salt;
  }

  void setWeight(unsigned value) {
    CUdeviceptr address = 0;
    OK(cuModuleGetGlobal(&address, nullptr, module, "weight"));
    OK(cuMemcpyHtoDAsync(address, &(weight = value), sizeof value, stream));
  }

  void copy(const Twin &from, Twin &to, int first, int count) {
    OK(cuMemcpyDtoDAsync(to.device + 4 * first, from.device + 4 * first, 4 * count, stream));
    std::copy_n(&from.host[first], count, &to.host[first]);
  }

  void fill(Twin &cells, int first, int count, unsigned value) {
    OK(cuMemsetD32Async(cells.device + 4 * first, value, count, stream));
    std::fill_n(&cells.host[first], count, value);
  }

  /// One batch, which leaves the result in `a`.
  void blurBothWays(Twin &a, Twin &b, int times = 2, int salt = 0) {
    for (int i = 0; i < times; i++)
      blur(a, b, 1, salt), blur(b, a, 1, 2 * salt);
    flush();
  }

  CUstream stream = nullptr;
  unsigned weight = 0;
  uint64_t blocksAsked = 0;
  std::map<std::string, CUfunction> functions;

private:
  gs_settings settings{};
  double speed = 0;
  std::optional<GraphLaunches> graphs;
};
