// Random calls on random parts of a few buffers, in several streams, against a model on the host.
#include "tests/runtime/fixture.h"

#include <cstring>
#include <random>

namespace {

constexpr int bufferWords = 6000, bufferCount = 3;

class Sequence : public Program, public testing::WithParamInterface<int> {
protected:
  struct Place {
    CUdeviceptr device;
    unsigned *host;
  };

  int below(int limit) { return static_cast<int>(random() % limit); }

  Place place(int buffer, int words) {
    int start = below(bufferWords - words + 1);
    return {buffers[buffer] + sizeof(unsigned) * start, &model[buffer][start]};
  }

  /// Now and then the work moves to another stream, ordered as a correct program would order it.
  void changeStream() {
    CUstream next = streams[below(3)];
    OK(cuEventRecord(event, stream));
    OK(cuStreamWaitEvent(next, event, 0));
    stream = next;
  }

  void launchSomething(Place in, Place out, int n) {
    int extra = below(2) ? below(40) : below(n);
    const char *names[] = {"mix", "reverse", "some", "thirds", "scatter"};
    int which = below(5);
    OK(launch(names[which], linear(n + below(200), stream), in.device, out.device, n, extra));
    for (int i = 0; i < n; i++) {
      if (which == 0)
        out.host[i] = 3 * out.host[i] + in.host[std::max(i - extra, 0)] +
                      5 * in.host[std::min(i + extra, n - 1)];
      else if (which == 1)
        out.host[n - 1 - i] = in.host[i] + extra;
      else if (which == 2 && (in.host[i] >> extra % 32 & 1))
        out.host[i] = i;
      else if (which == 3 && i % 3 == 0)
        out.host[i] = in.host[i] + extra;
      else if (which == 4)
        out.host[in.host[i] % n] += extra;
    }
  }

  void copySomething(Place in, Place out, int n) {
    size_t skip = below(4), bytes = n * sizeof(unsigned) - skip;
    char *target = reinterpret_cast<char *>(out.host) + skip;
    Words data = counting(n, random());
    switch (below(5)) {
    case 0:
      OK(cuMemcpyHtoDAsync(out.device + skip, data.data(), bytes, stream));
      memcpy(target, data.data(), bytes);
      return;
    case 1:
      OK(cuMemcpyAsync(out.device + skip, in.device, bytes, stream));
      memcpy(target, in.host, bytes);
      return;
    case 2:
      OK(cuMemsetD8Async(out.device + skip, n, bytes, stream));
      memset(target, n, bytes);
      return;
    case 3:
      OK(cuMemsetD32Async(out.device, data[0], n, stream));
      std::fill_n(out.host, n, data[0]);
      return;
    default:
      OK(cuMemcpyDtoHAsync(data.data(), in.device, n * sizeof(unsigned), stream));
      OK(cuStreamSynchronize(stream));
      EXPECT_EQ(data, Words(in.host, in.host + n));
    }
  }

  std::mt19937 random{static_cast<unsigned>(GetParam())};
  CUdeviceptr buffers[bufferCount]{};
  Words model[bufferCount];
  CUstream streams[3]{}, stream = nullptr;
  CUevent event = nullptr;
};

TEST_P(Sequence, MatchesOneDevice) {
  for (int i = 0; i < bufferCount; i++)
    buffers[i] = upload(model[i] = counting(bufferWords, random()));
  OK(cuStreamCreate(&streams[1], CU_STREAM_DEFAULT));
  OK(cuStreamCreate(&streams[2], CU_STREAM_NON_BLOCKING));
  OK(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
  for (int step = 0; step < 250 && !HasFailure(); step++) {
    int n = 1 + below(below(2) ? bufferWords : 300), from = below(bufferCount);
    Place in = place(from, n), out = place((from + 1 + below(2)) % bufferCount, n);
    if (below(10) == 0)
      changeStream();
    if (below(3) > 0)
      launchSomething(in, out, n);
    else
      copySomething(in, out, n);
  }
  OK(cuStreamSynchronize(stream));
  for (int i = 0; i < bufferCount; i++)
    EXPECT_EQ(download(buffers[i], bufferWords), model[i]);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Sequence, testing::Range(0, 6));

} // namespace
