// What is known of one kernel. docs/database.md describes the JSON form field by field.
// Arrays are stb_ds arrays, and strings belong to the JSON that the summary was read from.
#pragma once

#include "analysis-db/combiner.h"
#include "analysis-db/expression.h"

#include <jansson.h>

enum {
  GS_MAX_SUBSCRIPTS = 10, ///< Of one shape.
  GS_MAX_TERMS = 24,      ///< Of one sum.
  GS_MAX_VARIABLES = 512, ///< Names that one kernel's expressions can use.
  GS_MAX_PROBES = 64,
  GS_MAX_STAGES = 4,
  GS_MAX_ARGUMENT_BYTES = 32764,
  GS_MAX_VARIABLE_BYTES = 1 << 28, ///< Of a module variable that a split kernel uses.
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

/// Bytes of the packed argument buffer.
typedef struct gs_field {
  const char *name;
  int offset;
  int size;
} gs_field;

/// One way in which the kernel uses a variable.
typedef struct gs_module_variable {
  const char *name;
  int size;
  gs_combiner combiner; ///< GS_NO_OPERATOR if this use is a read.
  int begin, end;       ///< The bytes that it covers.
} gs_module_variable;

/// A convex set of subscripts.
typedef struct gs_piece {
  /// Linear in the subscripts. Each reads `a <= b`, and its value is b - a.
  gs_expression *constraints;
} gs_piece;

/// The values that `value` takes in one part of the grid, over the union of the pieces.
typedef struct gs_shape {
  const char *relation; ///< In isl's notation, for the reader alone.
  int rank;
  gs_expression value; ///< Linear in the subscripts, which follow the kernel's own variables.
  gs_piece *pieces;
  unsigned axes; ///< A bit for each axis along which it depends on the part's blocks.
} gs_shape;

typedef struct gs_term {
  int shape;
  gs_expression stride;
} gs_term;

/// offset + the sum of each term's stride times any value of its shape.
typedef struct gs_sum {
  gs_expression offset;
  gs_term *terms;
} gs_sum;

typedef enum gs_access_kind {
  GS_READ,
  GS_WATCH, ///< A volatile or atomic read: it expects to see other blocks' writes.
  GS_WRITE,
  GS_UPDATE, ///< An atomic read and write whose result is unused.
  GS_ACCESS_KIND_COUNT,
} gs_access_kind;

extern const char *const gs_access_kind_names[GS_ACCESS_KIND_COUNT];
extern const char *const gs_operator_names[GS_OPERATOR_COUNT];

enum { GS_LOADED_POINTER = -1 };

typedef struct gs_access {
  int pointer; ///< Or GS_LOADED_POINTER, which only an inspector can follow.
  gs_access_kind kind;
  gs_combiner combiner; ///< Of a write or an update.
  int size;
  int line;
  bool exact;     ///< Every address of the sum is really accessed.
  gs_sum address; ///< In bytes from the pointer.
  int stage;      ///< Of the inspector, from 1, that finds its range; or 0.
  int probe;      ///< Which of the inspector's ranges that is.
  int feeds;      ///< The first stage that makes this read; or 0.
} gs_access;

/// The footprints hold only if `value` is never negative.
typedef struct gs_check {
  int line;
  gs_sum value;
} gs_check;

/// The grid runs about `instructions` for every tuple of the subscripts that `runs` depends on.
typedef struct gs_work {
  int instructions;
  gs_sum runs;
} gs_work;

/// Kernels that compute just the addresses of the indirect accesses.
typedef struct gs_inspector {
  const char *fingerprint; ///< NULL if there is none.
  gs_field *arguments;     ///< Those that it reads.
  bool reads_variables;
} gs_inspector;

typedef struct gs_summary {
  const char *name;
  const char *source_name; ///< Demangled.
  const char *fingerprint; ///< Of the IR that was analysed, callees included.
  const char *file;
  int line;
  const char *refusal;   ///< Why no launch may be split, with its source line; or NULL.
  const char *advice;    ///< What to change if it is refused or over budget; or NULL.
  bool over_budget;      ///< Some footprints are wider than they need be.
  bool reaches_anything; ///< It may touch memory that no pointer argument leads to.
  bool translates;       ///< Its part takes the program's own pointers, and translates each access.
  bool follows_pointers; ///< It has an access through a loaded pointer.
  /// Two runs of one block may differ, as after an atomic on shared memory.
  bool depends_on_timing;
  gs_inspector inspector;
  int stage_count, probe_count;
  int argument_bytes;
  gs_field *parameters;
  gs_field *pointers;
  gs_module_variable *variables;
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

/// `pointer` is as in gs_access.
bool gs_summary_writes_through(const gs_summary *summary, int pointer);

/// It watches one address, through a pointer that it never writes through.
bool gs_summary_polls(const gs_summary *summary);

/// For a message.
const char *gs_access_pointer_name(const gs_summary *summary, const gs_access *access);

/// The arguments that a partitioned kernel takes after the original ones, each number by itself.
typedef struct gs_part_arguments {
  uint32_t first_block[3];
  uint32_t grid[3];
  /// Only if it translates, or is an inspector: the window's start and size, and what to add there.
  uint64_t window[3];
  uint64_t results; ///< Only for an inspector: a zeroed gs_probe_result for each probe.
} gs_part_arguments;
enum { GS_PART_ARGUMENT_COUNT = 10 };

/// Both only grow, from zero.
typedef struct gs_probe_result {
  uint64_t inverted_begin, end;
} gs_probe_result;

/// The name of the partitioned kernel, for the caller to free. It holds the fingerprint, so a
/// summary finds no kernel but its own.
char *gs_summary_part_name(const gs_summary *summary);
char *gs_summary_stage_name(const gs_summary *summary, int stage);
