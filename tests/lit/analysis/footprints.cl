// RUN: %explain | FileCheck %s
// RUN: ptxas -arch=sm_90 %t.ptx -o %t.cubin

// CHECK-LABEL: kernel pitched: can be split
// CHECK: read 4 bytes at in + 4*x + 4*pitch*y + (-4*pitch)
// CHECK: write 4 bytes at out + 4*x + 4*pitch*y{{$}}
// CHECK-NEXT: where x <= width - 1, firstThread.x <= x, x <= lastThread.x
// CHECK-NEXT: where 1 <= y, firstThread.y <= y, y <= lastThread.y
kernel void pitched(global const float *in, global float *out, int width, int pitch) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < width && y > 0)
    out[y * pitch + x] = in[(y - 1) * pitch + x];
}

// CHECK-LABEL: kernel volume: can be split
// CHECK: write 8 bytes at out + 8*thread.x + 8*nx*thread.y + 8*ny*nx*thread.z
kernel void volume(global double *out, int nx, int ny) { out[(get_global_id(2) * ny + get_global_id(1)) * nx + get_global_id(0)] = 1; }

// CHECK-LABEL: kernel row_sums: can be split
// CHECK: read 4 bytes at in + 4*(blockDim.x*iteration + threadIdx.x) + 4*n*blockIdx.x{{$}}
// CHECK-NEXT: blockDim.x*iteration + threadIdx.x <= n - 1
// CHECK: write 4 bytes at out + 4*blockIdx.x{{$}}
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

// CHECK-LABEL: kernel decoded: can be split
// CHECK: write 4 bytes at out + 4*i{{$}}
// CHECK-NEXT: where firstThread.x <= i, i <= lastThread.x
kernel void decoded(global int *out, int n) {
  int i = get_global_id(0), row = i / n, column = i % n;
  out[row * n + column] = row;
}

constant float weights[3] = {1, 2, 1};

// CHECK-LABEL: kernel gather: can be split
// CHECK-DAG: read 4 bytes anywhere in the allocation of values, unless an inspector narrows it
// CHECK-DAG: <= 255, 0 <=
kernel void gather(global const int *index, global const uchar *bytes, global const float *values, global const float *table, global float *out) {
  size_t i = get_global_id(0);
  out[i] = sin(values[index[i]]) * table[bytes[i]] * weights[i % 3];
}
