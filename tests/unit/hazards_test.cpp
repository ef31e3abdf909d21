#include <gtest/gtest.h>
#include <jansson.h>

extern "C" {
#include "runtime/submit/hazards.h"
}

namespace {

int queries;

TEST(Hazards, FewCommandsAreAskedAbout) {
  enum { COMMANDS = 1000 };
  gs_driver_table real = gs_driver;
  gs_driver.cuEventQuery = [](CUevent) {
    queries++;
    return CUDA_ERROR_NOT_READY;
  };
  gs_driver.cuEventSynchronize = [](CUevent) { return CUDA_SUCCESS; };
  gs_driver.cuThreadExchangeStreamCaptureMode = [](CUstreamCaptureMode *) { return CUDA_SUCCESS; };
  gs_hazards hazards{};
  // The test keeps a reference, so the made-up event is never recycled.
  gs_fence running = {1, nullptr, reinterpret_cast<CUevent>(&queries), 0, 1, UINT64_MAX};
  for (CUdeviceptr row = 0; row < COMMANDS; row++) {
    gs_use use = {&hazards, row, row + 1, false, nullptr, 0};
    gs_hazards_add(&use, &running);
  }
  EXPECT_LE(queries, COMMANDS / 16);
  gs_hazards_free(&hazards);
  EXPECT_EQ(running.references, 1);
  gs_driver = real;
}

} // namespace
