#include "runtime/device/slices.h"

#include "analysis-db/box.h"
#include "runtime/settings.h"

enum { MOST_GROUPS = 256 };

/// Slices can only be joined from one split, so the GPU is cut into equal groups.
static CUdevResource groups[MOST_GROUPS];
static unsigned first_group[GS_MAX_DEVICES + 1];

CUresult gs_slices_cut(CUdevice gpu, int count, const int *sizes, gs_message *error) {
  CUdevResource all = {0};
  GS_TRY(gs_driver.cuDeviceGetDevResource(gpu, &all, CU_DEV_RESOURCE_TYPE_SM));
  int size = sizes[0];
  for (int i = 1; i < count; i++)
    size = (int)gs_gcd(size, sizes[i]);
  for (int i = 0; i < count; i++)
    first_group[i + 1] = first_group[i] + sizes[i] / size;
  unsigned wanted = first_group[count];
  // Groups that keep to the hardware's clusters come first; not every card has enough of them.
  const unsigned flags[] = {0, CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING};
  for (int attempt = 0; attempt < 2 && wanted <= MOST_GROUPS; attempt++) {
    unsigned made = wanted;
    if (gs_driver.cuDevSmResourceSplitByCount(groups, &made, &all, NULL, flags[attempt], size) ==
            CUDA_SUCCESS &&
        made == wanted && groups[0].sm.smCount == (unsigned)size)
      return CUDA_SUCCESS;
  }
  gs_fail(error, "GRIDSPLIT_DEVICES: a GPU of %u SMs cannot be cut into %u groups of %d",
          all.sm.smCount, wanted, size);
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult gs_slices_open(int index, CUdevice gpu, CUgreenCtx *slice, CUcontext *context) {
  CUdevResourceDesc description = NULL;
  GS_TRY(gs_driver.cuDevResourceGenerateDesc(&description, &groups[first_group[index]],
                                             first_group[index + 1] - first_group[index]));
  GS_TRY(gs_driver.cuGreenCtxCreate(slice, description, gpu, CU_GREEN_CTX_DEFAULT_STREAM));
  return gs_driver.cuCtxFromGreenCtx(context, *slice);
}
