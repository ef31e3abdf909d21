// See trampoline.h. Also exports every function of both CUDA APIs, under its own name and under
// the one that the host pass uses; the fronts override the weak definitions of those they implement.
#include "runtime/api/outside/arguments.inc"
#include "runtime/api/outside/trampoline.h"

// More than any CUDA library function takes on the stack.
#define STACK_ARGUMENT_WORDS 64

	.text
	.globl gs_trampoline
	.type gs_trampoline, @function
gs_trampoline:
	.cfi_startproc
	SAVE_ARGUMENTS
	mov %r11, %rdi
	mov %rsp, %rsi
	call *8(%r11)
	mov %rax, %r11
	test %rdx, %rdx
	jnz 1f
	JUMP_WITH_ARGUMENTS %r11
1:	sub $8 * STACK_ARGUMENT_WORDS, %rsp
	lea 16(%rbp), %rsi
	mov %rsp, %rdi
	mov $STACK_ARGUMENT_WORDS, %ecx
	rep movsq
	RESTORE_ARGUMENTS
	call *%r11
	mov %rax, (%rsp)
	mov %rdx, 8(%rsp)
	movups %xmm0, 16(%rsp)
	movups %xmm1, 32(%rsp)
	call gs_route_return@PLT
	mov (%rsp), %rax
	mov 8(%rsp), %rdx
	movups 16(%rsp), %xmm0
	movups 32(%rsp), %xmm1
	leave
	.cfi_def_cfa %rsp, 8
	ret
	.cfi_endproc

	.globl gs_spare_stubs
	.hidden gs_spare_slots
	.balign GS_SPARE_STUB_BYTES
gs_spare_stubs:
	.set offset, 0
	.rept GS_SPARE_SLOTS
	lea gs_spare_slots + offset(%rip), %r11
	jmp *(%r11)
	.balign GS_SPARE_STUB_BYTES
	.set offset, offset + 32
	.endr

	.macro EXPORT name, route
	.section .rodata
.Lname_\name:
	.asciz "\name"
	.data
	.balign 8
.Lslot_\name:
	.quad gs_trampoline, \route, .Lname_\name, 0
	.text
	.globl \name
	.type \name, @function
\name:	jmp gridsplit_\name@PLT
	.weak gridsplit_\name
	.type gridsplit_\name, @function
gridsplit_\name:
	lea .Lslot_\name(%rip), %r11
	jmp *(%r11)
	.endm

#define GS_DRIVER_NAME(name) EXPORT name, gs_route_driver_call
#include "driver_names.def"
#define GS_RUNTIME_NAME(name) EXPORT name, gs_route_runtime_call
#include "runtime_names.def"

	.section .note.GNU-stack, "", @progbits
