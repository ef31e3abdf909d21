kernel void tick(global unsigned *counters, int count, unsigned amount) {
  int i = get_global_id(0);
  if (i < count)
    counters[i] += amount;
}
