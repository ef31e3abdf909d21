; The stored database gives both reads of `in` one range. An inspector that numbers its ranges
; otherwise would have them misread, so there must be none.
; RUN: %opt -passes=gridsplit-partition -gridsplit-db=%S/other_probes.json -S %s | FileCheck %s --check-prefix=STORED
; RUN: %opt -passes=gridsplit-analyze,gridsplit-partition -S %s | FileCheck %s --check-prefix=FRESH

; STORED-NOT: define {{.*}}_stage
; STORED: define ptx_kernel void @gather_part_
; STORED-NOT: define {{.*}}_stage
; FRESH: define ptx_kernel void @gather_stage1_

source_filename = "other_probes.ll"
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @gather(ptr %from, ptr %in, ptr %out) {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %source = getelementptr i32, ptr %from, i32 %block
  %index = load i32, ptr %source
  %near = getelementptr i32, ptr %in, i32 %index
  %far = getelementptr i32, ptr %near, i32 4096
  %a = load i32, ptr %near
  %b = load i32, ptr %far
  %sum = add i32 %a, %b
  %target = getelementptr i32, ptr %out, i32 %block
  store i32 %sum, ptr %target
  ret void
}
