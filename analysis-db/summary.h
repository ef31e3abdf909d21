// What is known of one kernel. docs/database.md describes the JSON form field by field.
// Arrays are stb_ds arrays, and strings belong to the JSON that the summary was read from.
#pragma once

#include "analysis-db/expression.h"

#include <jansson.h>

enum {
  GS_MAX_RANK = 8,        ///< Subscripts of one address.
  GS_MAX_VARIABLES = 512, ///< Names that one kernel's expressions can use.
  GS_MAX_ARGUMENT_BYTES = 32764,
  GS_MAX_VARIABLE_BYTES = 65536, ///< Of a module variable that a split kernel reads.
};

/// The first variables of every expression, three of each: x, y and z.
typedef enum gs_builtin {
  GS_GRID_DIM = 0,
  GS_BLOCK_DIM = 3,
  GS_FIRST_BLOCK = 6,
  GS_LAST_BLOCK = 9,
  GS_FIRST_THREAD = 12, ///< The least blockIdx * blockDim + threadIdx of the part.
  GS_LAST_THREAD = 15,
  GS_BUILTIN_COUNT = 18,
} gs_builtin;

extern const char *const gs_builtin_names[GS_BUILTIN_COUNT];

/// Bytes of the packed argument buffer, or a whole module variable.
typedef struct gs_field {
  const char *name;
  int offset;
  int size;
} gs_field;

/// A box round one convex piece of a shape. An absent bound is infinite.
typedef struct gs_piece {
  gs_expression when;  ///< Zero where the piece is empty.
  gs_expression exact; ///< Nonzero only where every point of the box is reached.
  gs_expression min[GS_MAX_RANK];
  gs_expression max[GS_MAX_RANK];
} gs_piece;

/// The values that a tuple of subscripts takes in one part of the grid.
typedef struct gs_shape {
  const char *relation; ///< In isl's notation, for the reader alone.
  int rank;
  gs_piece *pieces;
} gs_shape;

/// offset + the sum of strides[i] * subscript i, over all points of a shape.
typedef struct gs_sum {
  int shape;
  gs_expression offset;
  gs_expression strides[GS_MAX_RANK];
} gs_sum;

typedef enum gs_access_kind {
  GS_READ,
  GS_WATCH, ///< A volatile or atomic read: it expects to see other blocks' writes.
  GS_WRITE,
  GS_UPDATE, ///< An atomic read and write whose result is unused.
  GS_ACCESS_KIND_COUNT,
} gs_access_kind;

extern const char *const gs_access_kind_names[GS_ACCESS_KIND_COUNT];

typedef struct gs_access {
  int pointer;
  gs_access_kind kind;
  int size;
  int line;
  gs_sum address; ///< In bytes from the pointer.
} gs_access;

/// The footprints hold only if `value` is never negative.
typedef struct gs_check {
  int line;
  gs_sum value;
} gs_check;

/// Each thread runs about `instructions` for every point of `shape`.
typedef struct gs_work {
  int instructions;
  int shape;
} gs_work;

typedef struct gs_summary {
  const char *name;
  const char *fingerprint; ///< Of the IR that was analysed, callees included.
  const char *file;
  int line;
  const char *refusal;   ///< Why no launch may be split, with its source line; or NULL.
  bool reaches_anything; ///< It may touch memory that no pointer argument leads to.
  int argument_bytes;
  gs_field *parameters;
  gs_field *pointers;
  gs_field *variables;   ///< The module variables that it reads.
  gs_field *scalars;     ///< Read as signed. They follow the builtins as variables.
  gs_expression *values; ///< Derived from earlier variables. They follow the scalars.
  const char **variable_names;
  gs_shape *shapes;
  gs_access *accesses;
  gs_check *checks;
  gs_work *work;
} gs_summary;

/// Reads one element of "kernels". The caller frees `summary` on failure too.
bool gs_summary_read(gs_summary *summary, json_t *json, gs_message *error);
void gs_summary_free(gs_summary *summary);

/// The arguments that a partitioned kernel takes after the original ones.
typedef struct gs_part_arguments {
  uint32_t first_block[3];
  uint32_t grid[3];
} gs_part_arguments;

/// The name of the partitioned kernel, for the caller to free. It holds the fingerprint, so a
/// summary finds no kernel but its own.
char *gs_summary_part_name(const gs_summary *summary);
