; The database of the opt steps must be the one that was made from this very module.
; RUN: %opt -passes=gridsplit-analyze -gridsplit-db=%t.json -disable-output %s
; RUN: opt %s | %opt -passes=gridsplit-partition -gridsplit-db=%t.json -S | FileCheck %s
; RUN: %opt -passes='gridsplit-analyze,gridsplit-partition,default<O0>' -S %s | FileCheck %s
; RUN: gridsplit-db explain %t.json | FileCheck %s --check-prefix=EXPLAIN

; RUN: sed 's/ret i32 %%block/ret i32 0/' %s | not %opt -passes=gridsplit-partition -gridsplit-db=%t.json -S 2>&1 | FileCheck %s --check-prefix=CHANGED
; RUN: sed 's/@fill/@other/' %s | not %opt -passes=gridsplit-partition -gridsplit-db=%t.json -S 2>&1 | FileCheck %s --check-prefix=MISSING
; RUN: sed 's/lastBlock/firstBlock/' %t.json >%t.bad.json
; RUN: not %opt -passes=gridsplit-partition -gridsplit-db=%t.bad.json -S %s 2>&1 | FileCheck %s --check-prefix=DAMAGED
; RUN: not %opt -passes=gridsplit-partition -gridsplit-db=%t.none.json -S %s 2>&1 | FileCheck %s --check-prefix=ABSENT
; RUN: not %opt -passes=gridsplit-partition -S %s 2>&1 | FileCheck %s --check-prefix=SKIPPED

; CHECK: module asm "// gridsplit-db: {"
; CHECK: define ptx_kernel void @fill_part_{{[0-9a-f]+}}(ptr addrspace(1) %0, i32 {{.*}}[[FIRST:%1]],
; CHECK: add nuw nsw i32 %{{.*}}, [[FIRST]]
; CHECK-NOT: define ptx_kernel
; EXPLAIN: write 4 bytes at out + 4*blockIdx.x
; CHANGED: the database is stale: kernel 'fill' has changed since it was analysed
; MISSING: the database is stale: kernel 'other' is not in it
; DAMAGED: bad.json: the database is damaged: its checksum does not match
; ABSENT: none.json: cannot read the database: No such file
; SKIPPED: run gridsplit-analyze first

target triple = "nvptx64-nvidia-cuda"

define i32 @index() {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  ret i32 %block
}

define ptx_kernel void @fill(ptr addrspace(1) %out) {
  %i = call i32 @index()
  %cell = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 1, ptr addrspace(1) %cell
  ret void
}
