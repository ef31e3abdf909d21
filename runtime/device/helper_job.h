// The arguments of the kernels in helper_kernels.cu.
#pragma once

#include "analysis-db/combiner.h"

enum { GS_JOB_RANK = 6, GS_JOB_SOURCES = 64, GS_JOB_THREADS = 256 };

/// Elements `first` to `first + count` of a strided box.
typedef struct gs_helper_job {
  long first, count;
  long row; ///< Elements that follow each other.
  long strides[GS_JOB_RANK], counts[GS_JOB_RANK];
  int rank;
  gs_combiner combiner;
  int source_count;
  unsigned long identity; ///< Of the combiner.
  /// A packed place has the job's elements with no gaps. A bit a source.
  unsigned long packed_sources, packed_target;
  unsigned long target;
  unsigned long snapshot; ///< Packed.
  unsigned long sources[GS_JOB_SOURCES];
} gs_helper_job;

enum { GS_MOST_MOVES = 8 };

/// A copy of bytes that follow each other; a fill with `pattern` if `from` is 0.
typedef struct gs_move {
  unsigned long to, from;
  unsigned size, pattern;
} gs_move;

/// The argument of move_runs. Each row of its grid makes one move.
typedef struct gs_moves {
  gs_move at[GS_MOST_MOVES];
  unsigned count;
} gs_moves;
