#include "runtime/emulator/grid.h"

#include "runtime/emulator/memory.h"
#include "runtime/emulator/watch.h"
#include "support/array.h"
#include "support/volume.h"

#include <string.h>

typedef enum fibre_state { READY, AT_BARRIER, AT_EXCHANGE, FINISHED } fibre_state;

typedef struct fibre {
  fibre_state state;
  uint32_t mask;
  uint64_t offer;
  emu_exchange received;
} fibre;

emu_position emu_running;

static fibre fibres[EMU_MAX_THREADS];
static fibre *current;
static CUresult fault;
static uint32_t votes, last_votes;
static uint64_t instructions_of[EMU_MAX_THREADS]; ///< In the running block.

static uint32_t threads_per_block(void) {
  return (uint32_t)gs_volume(emu_running.launch->block);
}

static void become_thread(uint32_t rank) {
  const uint32_t *size = emu_running.launch->block;
  emu_running.rank = rank;
  emu_running.thread[0] = rank % size[0];
  emu_running.thread[1] = rank / size[0] % size[1];
  emu_running.thread[2] = rank / size[0] / size[1];
}

/// Call when a thread's turn is over.
static void count_instructions(void) {
  if (!emu_options.counts_work)
    return;
  uint64_t *counter = emu_running.launch->function->module->image->instructions;
  instructions_of[emu_running.rank] += *counter;
  *counter = 0;
}

static void add_block(emu_work *work) {
  for (uint32_t rank = 0, count = threads_per_block(); rank < count; rank++) {
    work->total += instructions_of[rank];
    work->longest_thread = GS_MAX(work->longest_thread, instructions_of[rank]);
    instructions_of[rank] = 0;
  }
}

static void run_thread(void) {
  emu_running.launch->function->code->run_thread(emu_running.launch->arguments);
  current->state = FINISHED;
}

static void run_all_threads(void) {
  for (uint32_t rank = 0, count = threads_per_block(); rank < count; rank++) {
    become_thread(rank);
    run_thread();
    count_instructions();
  }
}

static uint32_t lanes_in(const fibre *warp, uint32_t size, fibre_state state) {
  uint32_t lanes = 0;
  for (uint32_t lane = 0; lane < size; lane++)
    lanes |= (uint32_t)(warp[lane].state == state) << lane;
  return lanes;
}

/// Completes the exchange that lane `first` waits in, if all of its lanes have come.
static void try_exchange(fibre *warp, uint32_t size, uint32_t first, bool is_stuck) {
  emu_exchange exchange = {0};
  uint32_t mask = warp[first].mask,
           alive = (UINT32_MAX >> (EMU_WARP - size)) & ~lanes_in(warp, size, FINISHED);
  for (uint32_t lane = 0; lane < size; lane++)
    if (warp[lane].state == AT_EXCHANGE && warp[lane].mask == mask) {
      exchange.lanes |= 1U << lane;
      exchange.values[lane] = warp[lane].offer;
    }
  if (!is_stuck && (mask ? mask & alive & ~exchange.lanes : lanes_in(warp, size, READY)))
    return;
  for (uint32_t lane = 0; lane < size; lane++)
    if (exchange.lanes >> lane & 1) {
      warp[lane].received = exchange;
      warp[lane].state = READY;
    }
}

static bool any_in(uint32_t count, fibre_state state) {
  while (count > 0 && fibres[count - 1].state != state)
    count--;
  return count > 0;
}

static void release_waiting(uint32_t count) {
  // If nothing else can run, a mask names lanes that will never come, which hardware tolerates.
  for (int is_stuck = 0; is_stuck < 2 && (!is_stuck || !any_in(count, READY)); is_stuck++)
    for (uint32_t rank = 0; rank < count; rank++) {
      uint32_t start = rank - rank % EMU_WARP;
      if (fibres[rank].state == AT_EXCHANGE)
        try_exchange(&fibres[start], GS_MIN(count - start, EMU_WARP), rank - start, is_stuck);
    }
  if (any_in(count, READY))
    return;
  last_votes = votes;
  votes = 0;
  for (uint32_t rank = 0; rank < count; rank++)
    if (fibres[rank].state == AT_BARRIER)
      fibres[rank].state = READY;
}

/// Gives each thread that can run one turn. False when the block is over.
static bool run_round(uint32_t count) {
  for (uint32_t rank = 0; rank < count && fault == CUDA_SUCCESS; rank++) {
    current = &fibres[rank];
    if (current->state != READY)
      continue;
    become_thread(rank);
    emu_fibre_enter(rank);
    count_instructions();
  }
  release_waiting(count);
  return fault == CUDA_SUCCESS && any_in(count, READY);
}

static void run_block(emu_work *work) {
  const emu_function *function = emu_running.launch->function;
  const gs_image *image = function->module->image;
  for (uint64_t i = 0; i < image->variable_count; i++)
    if (image->variables[i].kind == GS_IMAGE_SHARED &&
        image->variables[i].size <= EMU_DEFAULT_SHARED_BYTES)
      memset(image->variables[i].address, EMU_POISON, image->variables[i].size);
  // Threads that never wait for each other can share one fibre.
  uint32_t count = function->cooperates ? threads_per_block() : 1;
  for (uint32_t index = 0; index < count; index++) {
    fibres[index].state = READY;
    emu_fibre_prepare(index, function->cooperates ? run_thread : run_all_threads);
  }
  while (run_round(count)) {
  }
  if (emu_options.counts_work)
    add_block(work);
}

CUresult emu_grid_run(const emu_launch *launch, emu_work *work) {
  EMU_REQUIRE(emu_fibres_open(), OUT_OF_MEMORY);
  emu_running.launch = launch;
  fault = CUDA_SUCCESS;
  emu_watch_begin();
  uint32_t *block = emu_running.block;
  for (block[2] = 0; block[2] < launch->grid[2]; block[2]++)
    for (block[1] = 0; block[1] < launch->grid[1]; block[1]++)
      for (block[0] = 0; block[0] < launch->grid[0] && fault == CUDA_SUCCESS; block[0]++)
        run_block(work);
  emu_watch_end(fault == CUDA_SUCCESS);
  return fault;
}

static void wait_in(fibre_state state) {
  current->state = state;
  emu_fibre_leave();
}

void emu_yield(void) {
  wait_in(READY);
}

void emu_exit(void) {
  wait_in(FINISHED);
}

void emu_barrier(void) {
  wait_in(AT_BARRIER);
}

const emu_exchange *emu_warp_exchange(uint32_t mask, uint64_t value) {
  current->mask = mask;
  current->offer = value;
  wait_in(AT_EXCHANGE);
  return &current->received;
}

uint32_t emu_barrier_count(bool vote) {
  votes += vote;
  emu_barrier();
  return last_votes;
}

void emu_fault(CUresult error) {
  fault = error;
  emu_fibre_leave();
  __builtin_unreachable();
}
