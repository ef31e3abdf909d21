// Queued work, run as late as possible and in any order that its dependences allow.
#pragma once

#include "runtime/emulator/context.h"

typedef struct emu_task {
  int references;
  bool started, done;
  double finished_at; ///< On the virtual clock.
  double duration;
  bool is_copy;
  struct emu_task **after;
  struct CUstream_st *stream;
  /// May be NULL. An error becomes the context's fault.
  CUresult (*run)(struct emu_task *task);
  bool on_own_thread; ///< A host function: it may block, and other streams must go on.
  void *data;         ///< Freed once the task is done, unless it is a graph's.
  bool from_graph;
} emu_task;

/// The captured tasks, in an order in which they can run.
typedef struct CUgraph_st {
  uint64_t id;
  int references;
  emu_task *tasks;
  struct CUstream_st *origin;
  bool is_global, is_ruined;     ///< Of a capture.
  struct CUgraphNode_st **nodes; ///< Instead of tasks, if it was built node by node.
  emu_task *last_run;            ///< Of such an executable.
} emu_graph;

typedef struct CUstream_st {
  emu_graph *capture; ///< Gets the stream's tasks, which then do not run.
  emu_context *context;
  unsigned flags;
  bool is_legacy;
  bool is_counted; ///< A call made it, and none has destroyed it.
  bool destroyed;  ///< It stays until its work is done.
  emu_task **queue;
  ptrdiff_t head;
  emu_task *last;
  unsigned priority;
} emu_stream;

/// All streams that exist or still have work.
extern emu_stream **emu_streams;

/// Queues a copy of `task`, which also waits for `after` if that is not NULL.
/// Returns it without a reference; or NULL, if it was captured.
emu_task *emu_submit(emu_stream *stream, emu_task task, emu_task *after);
void emu_task_assign(emu_task **holder, emu_task *task);

/// These let go of the emulator's lock while they wait for a host function.
void emu_drain(emu_task *task);
void emu_drain_context(const emu_context *context);

/// Runs some work, so that a program that polls gets on.
void emu_progress(void);
