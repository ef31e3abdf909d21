// RUN: %explain | FileCheck %s
// RUN: ptxas -arch=sm_90 %t.ptx -o %t.cubin

// CHECK-LABEL: kernel pitched: splits
// CHECK: read 4 bytes at in + 4*s0 + 4*pitch*s1 + (-4*pitch)
// CHECK: write 4 bytes at out + 4*s0 + 4*pitch*s1{{$}}
// CHECK-NEXT: s0 from firstThread.x to width >= lastThread.x + 2 ? lastThread.x : width - 1
// CHECK-NEXT: s1 from firstThread.y == 0 ? 1 : firstThread.y to lastThread.y
kernel void pitched(global const float *in, global float *out, int width, int pitch) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < width && y > 0)
    out[y * pitch + x] = in[(y - 1) * pitch + x];
}

// CHECK-LABEL: kernel volume: splits
// CHECK: write 8 bytes at out + 8*s0 + 8*nx*s1 + 8*ny*nx*s2
kernel void volume(global double *out, int nx, int ny) { out[(get_global_id(2) * ny + get_global_id(1)) * nx + get_global_id(0)] = 1; }

// CHECK-LABEL: kernel row_sums: splits
// CHECK: write 4 bytes at out + 4*s0
// CHECK-NEXT: s0 from firstBlock.x to lastBlock.x
// CHECK: read 4 bytes at in + 4*s0 + 4*n*s1
// CHECK-NEXT: s0 from 0 to n - 1
kernel void row_sums(global const float *in, global float *out, int n) {
  local float partial[64];
  int lane = get_local_id(0);
  partial[lane] = 0;
  for (int i = lane; i < n; i += get_local_size(0))
    partial[lane] += in[get_group_id(0) * n + i];
  for (int step = 32; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step)
      partial[lane] += partial[lane + step];
  }
  if (lane == 0)
    out[get_group_id(0)] = partial[0];
}

// CHECK-LABEL: kernel decoded: splits
// CHECK: write 4 bytes at out + 4*s0{{$}}
// CHECK-NEXT: s0 from firstThread.x to lastThread.x
kernel void decoded(global int *out, int n) {
  int i = get_global_id(0), row = i / n, column = i % n;
  out[row * n + column] = row;
}

constant float weights[3] = {1, 2, 1};

// CHECK-LABEL: kernel gather: splits
// CHECK-DAG: read 4 bytes anywhere in the allocation of values
// CHECK-DAG: s0 from 0 to 255
kernel void gather(global const int *index, global const uchar *bytes, global const float *values, global const float *table, global float *out) {
  size_t i = get_global_id(0);
  out[i] = sin(values[index[i]]) * table[bytes[i]] * weights[i % 3];
}
