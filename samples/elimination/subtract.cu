/// Takes a multiple of the pivot row from one cell of a row. The pivot's column keeps its values:
/// divided by the pivot, they are the lower factor.
__device__ inline void subtract(float *row, const float *pivot_row, int pivot, int column) {
  row[column] -= row[pivot] / pivot_row[pivot] * pivot_row[column];
}
