// Conjugate gradient as it is usually written for several GPUs: a band of rows a device, halos of p
// pushed to the neighbours, and each device's sums added on the host.
// usage: cg_by_hand DEVICES SIDE STEPS
#include "../cg/problem.h"
#include "team.h"

#include <stdlib.h>

typedef struct band {
  int first, rows;
  CUdeviceptr start, columns, values, x, r, q;
  CUdeviceptr b, p; ///< Their own rows, with a halo before and after them.
  CUfunction advance, turn;
} band;

typedef struct solver {
  team devices;
  int side;
  double squares, first_squares;
  band bands[MOST_MEMBERS];
} solver;

static void launch(const member *self, CUfunction kernel, const band *own, void **arguments) {
  CHECK(cuLaunchKernel(kernel, blocks_for(own->rows, CG_BLOCK), 1, 1, CG_BLOCK, 1, 1, 0,
                       self->stream, arguments, NULL));
}

static double multiply(solver *s) {
  for (int i = 0; i < s->devices.count; i++) {
    member *self = team_start_sums(&s->devices, i, sizeof(double));
    band *own = &s->bands[i];
    team_wait_for_neighbours(&s->devices, i, 0);
    CUdeviceptr all_of_p = own->p - own->first * sizeof(float);
    launch(self, self->kernel, own,
           (void *[]){&own->start, &own->columns, &own->values, &all_of_p, &own->p, &own->q,
                      &self->sums, &own->rows});
    team_fetch_sums(self, sizeof(double));
  }
  return team_total(&s->devices);
}

static double advance(solver *s, float alpha) {
  for (int i = 0; i < s->devices.count; i++) {
    member *self = team_start_sums(&s->devices, i, sizeof(double));
    band *own = &s->bands[i];
    launch(self, own->advance, own,
           (void *[]){&own->x, &own->r, &own->p, &own->q, &alpha, &self->sums, &own->rows});
    team_fetch_sums(self, sizeof(double));
  }
  return team_total(&s->devices);
}

static void turn(solver *s, float beta) {
  size_t halo = s->side * sizeof(float);
  for (int i = 0; i < s->devices.count; i++) {
    const member *self = team_use(&s->devices, i);
    band *own = &s->bands[i];
    launch(self, own->turn, own, (void *[]){&own->p, &own->r, &beta, &own->rows});
    if (i > 0)
      CHECK(
          cuMemcpyDtoDAsync(own[-1].p + own[-1].rows * sizeof(float), own->p, halo, self->stream));
    if (i < s->devices.count - 1)
      CHECK(cuMemcpyDtoDAsync(own[1].p - halo, own->p + own->rows * sizeof(float) - halo, halo,
                              self->stream));
    team_mark(&s->devices, i, 0);
  }
}

static void restart(solver *s) {
  size_t halo = s->side * sizeof(float);
  for (int i = 0; i < s->devices.count; i++) {
    const member *self = team_use(&s->devices, i);
    const band *own = &s->bands[i];
    size_t bytes = own->rows * sizeof(float);
    // The neighbours may still be pushing halos of the old p.
    team_wait_for_neighbours(&s->devices, i, 0);
    CHECK(cuMemsetD8Async(own->x, 0, bytes, self->stream));
    CHECK(cuMemcpyDtoDAsync(own->r, own->b, bytes, self->stream));
    CHECK(cuMemcpyDtoDAsync(own->p - halo, own->b - halo, bytes + 2 * halo, self->stream));
  }
  s->squares = s->first_squares;
}

static void step(void *state, int index) {
  solver *s = state;
  if (index > 0 && index % steps_in_a_solve(s->side) == 0)
    restart(s);
  double before = s->squares;
  s->squares = advance(s, (float)(before / multiply(s)));
  turn(s, (float)(s->squares / before));
}

/// `b` has a halo of zeros on each side.
static void set_up(solver *s, int index, const float *b) {
  const member *self = team_use(&s->devices, index);
  band *own = &s->bands[index];
  size_t rows = own->rows, room = MOST_IN_A_ROW * rows;
  int *start = calloc(rows + 1 + room, sizeof *start), *columns = start + rows + 1;
  float *values = new_floats(room), *zeros = calloc(rows, sizeof *zeros);
  int entries = make_rows(s->side, own->first, own->first + own->rows, start, columns, values);
  own->start = team_copy(self, start, rows + 1);
  own->columns = team_copy(self, columns, entries);
  own->values = team_copy(self, values, entries);
  own->x = team_copy(self, zeros, rows);
  own->q = team_copy(self, zeros, rows);
  own->r = team_copy(self, b + own->first, rows);
  size_t padded = rows + (size_t)2 * s->side, halo = s->side * sizeof(float);
  own->b = team_copy(self, b + own->first - s->side, padded) + halo;
  own->p = team_copy(self, b + own->first - s->side, padded) + halo;
  own->advance = load_kernel("cg.ptx", "advance");
  own->turn = load_kernel("cg.ptx", "turn");
  free(start);
  free(values);
  free(zeros);
}

int main(int argc, char **argv) {
  static solver s;
  s.side = number_argument(argc, argv, 2, 100);
  int n = s.side * s.side, blocks = (int)blocks_for(n, CG_BLOCK);
  float *noise = random_floats(n, CG_SEED), *padded = calloc(n + (size_t)2 * s.side, sizeof(float));
  for (int i = 0; i < n; i++)
    s.squares += (double)(padded[s.side + i] = noise[i]) * noise[i];
  s.first_squares = s.squares;

  team_open(&s.devices, argc > 1 ? argv[1] : "all", "cg.ptx", "product");
  for (int i = s.devices.count - 1, end = n; i >= 0; end = s.bands[i--].first) {
    s.bands[i].first = (int)((long)blocks * i / s.devices.count) * CG_BLOCK;
    s.bands[i].rows = end - s.bands[i].first;
    set_up(&s, i, padded + s.side);
  }
  run_steps(number_argument(argc, argv, 3, 20), step, team_wait, &s);

  for (int i = 0; i < s.devices.count; i++)
    team_download(team_use(&s.devices, i), noise + s.bands[i].first, s.bands[i].x, s.bands[i].rows);
  print_weighted_sum(noise, n);
  print_checksum(noise, n);
  free(noise);
  free(padded);
}
