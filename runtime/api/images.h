// What a program hands to cuModuleLoadData: PTX, a binary, or gridsplit-cc's bundle.
//
// A bundle holds one entry for each architecture: the line "// gridsplit-image: ARCH NOTES CODE",
// then NOTES bytes of the PTX's gridsplit comments with a NUL, then CODE bytes of fat binary.
// A line with ARCH 0 ends it.
#pragma once

#include "runtime/device/driver.h"

typedef struct gs_image_choice {
  const char *notes; ///< The text that may hold a database; or NULL.
  const void *code;  ///< For the driver.
  void *copy; ///< Set if there are notes: `code` in memory of its own, which the caller frees.
} gs_image_choice;

/// Picks what suits a GPU of compute capability `arch`, such as 90.
CUresult gs_image_choose(gs_image_choice *choice, const char *image, int arch, bool emulated);
