// Modules and kernels. The program's handles are the primary's own.
#pragma once

#include "analysis-db/database.h"
#include "runtime/api/answers.h"
#include "runtime/api/credit.h"
#include "runtime/api/recall.h"
#include "runtime/api/schedule/pace.h"
#include "runtime/memory/variables.h"
#include "runtime/report.h"

typedef struct gs_block_shape {
  uint32_t threads[3];
  unsigned shared_bytes;
} gs_block_shape;

typedef struct gs_kernel {
  struct gs_module *module; ///< NULL if the runtime did not load it.
  gs_kernel_record *record;
  const gs_summary *summary; ///< NULL if there is none that fits the code.
  gs_message obstacle;       ///< Empty, or why it cannot be split whatever the summary says.
  gs_function part;
  int max_threads;
  bool polls;               ///< See gs_summary_polls.
  gs_block_shape *accepted; ///< Those that the driver has launched it with.
  ptrdiff_t pauses_at; ///< The length of batch after which the program last did other work; or 0.
  gs_variable **variables; ///< Its module's, one for each use in the summary.
  gs_function *inspector;  ///< Its stages.
  gs_answers answers;
  bool cannot_inspect;
  gs_message no_answer; ///< Why the latest inspection gave none.
  gs_history history;
  gs_lull lull;
  uint64_t small_streak; ///< Launches in a row that were too small to split, and had new sizes.
  double instructions;   ///< Of the latest launch that was estimated.
  double seconds_a_part; ///< See gs_launch.
  gs_recall recall;
  gs_credit credit;
  struct gs_layout *layout;
  bool uses_whole_crew; ///< Its latest launch did.
  gs_pace pace;
} gs_kernel;

CUresult gs_api_module_load(CUmodule *handle, const void *image, unsigned option_count,
                            CUjit_option *options, void **values);
CUresult gs_api_module_load_file(CUmodule *handle, const char *path);
CUresult gs_api_module_unload(CUmodule handle);
CUresult gs_api_function(CUfunction *function, CUmodule handle, const char *name);
CUresult gs_api_function_set(CUfunction function, CUfunction_attribute attribute, int value);

/// Never NULL: a function that the runtime has not seen has no summary.
gs_kernel *gs_kernel_of(CUfunction function);

void gs_modules_close(void);
