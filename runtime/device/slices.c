#include "runtime/device/slices.h"

#include "runtime/settings.h"

static CUdevResource groups[GS_MAX_DEVICES];

CUresult gs_slices_cut(CUdevice gpu, int count, int size, gs_message *error) {
  CUdevResource all = {0};
  GS_TRY(gs_driver.cuDeviceGetDevResource(gpu, &all, CU_DEV_RESOURCE_TYPE_SM));
  // Groups that keep to the hardware's clusters come first; not every card has enough of them.
  const unsigned flags[] = {0, CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING};
  for (int attempt = 0; attempt < 2; attempt++) {
    unsigned made = count;
    if (gs_driver.cuDevSmResourceSplitByCount(groups, &made, &all, NULL, flags[attempt], size) ==
            CUDA_SUCCESS &&
        made == (unsigned)count && groups[0].sm.smCount == (unsigned)size)
      return CUDA_SUCCESS;
  }
  gs_fail(error, "GRIDSPLIT_DEVICES: a GPU of %u SMs cannot be cut into %d slices of %d",
          all.sm.smCount, count, size);
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult gs_slices_open(int index, CUdevice gpu, CUgreenCtx *slice, CUcontext *context) {
  CUdevResourceDesc description = NULL;
  GS_TRY(gs_driver.cuDevResourceGenerateDesc(&description, &groups[index], 1));
  GS_TRY(gs_driver.cuGreenCtxCreate(slice, description, gpu, CU_GREEN_CTX_DEFAULT_STREAM));
  return gs_driver.cuCtxFromGreenCtx(context, *slice);
}
