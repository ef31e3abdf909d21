#include "runtime/api/images.h"

#include "support/array.h"
#include "support/text.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

static const char bundle_prefix[] = "// gridsplit-image: ";

static void take(gs_image_choice *choice, const char *notes, const char *code, size_t size) {
  choice->notes = notes;
  choice->code = choice->copy = memcpy(GS_NEW(char, size), code, size);
}

static CUresult choose_from_bundle(gs_image_choice *choice, const char *bundle, int arch,
                                   bool emulated) {
  const char *notes = NULL, *code = NULL;
  size_t size = 0;
  for (long best = 0; gs_starts_with(bundle, bundle_prefix);) {
    char *field = NULL;
    long built_for = strtol(bundle + strlen(bundle_prefix), &field, 10);
    size_t notes_size = strtoull(field, &field, 10), code_size = strtoull(field, &field, 10);
    if (built_for == 0)
      break;
    const char *entry = field + 1;
    bundle = entry + notes_size + code_size;
    if (built_for <= arch && built_for > best) {
      best = built_for;
      notes = entry;
      code = emulated ? entry : entry + notes_size;
      size = emulated ? notes_size : code_size;
    }
  }
  if (!notes)
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
  take(choice, notes, code, size);
  return CUDA_SUCCESS;
}

CUresult gs_image_choose(gs_image_choice *choice, const char *image, int arch, bool emulated) {
  static const char *const binaries[] = {ELFMAG, "\x50\xed\x55\xba", "\xb1\x43\x62\x46"};
  image = gs_skip_byte_order_mark(image);
  *choice = (gs_image_choice){.code = image};
  if (gs_starts_with(image, bundle_prefix))
    return choose_from_bundle(choice, image, arch, emulated);
  if (!gs_starts_with_any(image, binaries, GS_COUNT(binaries)))
    take(choice, image, image, strlen(image) + 1);
  return CUDA_SUCCESS;
}
