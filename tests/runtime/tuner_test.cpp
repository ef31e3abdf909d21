// The tuner, by the emulator's virtual clock. CTest gives each case its machine.
#include "tests/runtime/batch_fixture.h"

namespace {

class Tuner : public Twins {
protected:
  /// The share of a long loop's last launches that were split.
  double finalShareOfSplits() {
    constexpr int n = 1 << 18, batches = 400, judged = 50, length = 8;
    CUdeviceptr a = 0, b = 0;
    OK(cuMemAlloc(&a, 4 * n));
    OK(cuMemAlloc(&b, 4 * n));
    const gs_kernel_record *record = gs_report_kernel("blur");
    uint64_t before = 0;
    for (int batch = 0; batch < batches; batch++) {
      for (int i = 0; i < length; i++, std::swap(a, b))
        queue("blur", linear(n), a, b, n, 1, 0.F);
      OK(cuCtxSynchronize());
      before = batch < batches - judged ? record->split_launches : before;
    }
    EXPECT_GT(before, 0) << "the estimate favours a split";
    return static_cast<double>(record->split_launches - before) / (judged * length);
  }
};

TEST_F(Tuner, KeepsASplitThatIsFaster) {
  EXPECT_EQ(finalShareOfSplits(), 1);
}

TEST_F(Tuner, GivesUpASplitThatIsSlower) {
  EXPECT_EQ(finalShareOfSplits(), 0);
}

TEST_F(Tuner, TrialsLeaveTheResultAlone) {
  constexpr int n = 1021, batches = 300;
  makeSmallLaunchesPay();
  Twin a = noise(n), b = noise(n);
  const gs_kernel_record *record = gs_report_kernel("blur");
  int whole = 0, split = 0;
  for (int batch = 0; batch < batches; batch++) {
    uint64_t before = record->split_launches;
    blurBothWays(a, b, 4, batch);
    (record->split_launches > before ? split : whole) += batch > 10;
  }
  expectSame(a), expectSame(b);
  EXPECT_GT(split, 0);
  EXPECT_GT(whole, 0);
  EXPECT_GT(blocksRun(), blocksAsked) << "deep halos were tried";
}

} // namespace
