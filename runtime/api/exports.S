// Every function of the Driver API, under its own name and under the one that the host pass uses.
// driver_front.c overrides the weak definitions of those that it implements. The rest jump to the
// driver with their arguments untouched, once gs_forward has made that safe.

	.macro EXPORT name
	.data
	.balign 8
.Lslot_\name:			// A gs_forward_slot.
	.quad resolve
	.asciz "\name"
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

#define GS_DRIVER_NAME(name) EXPORT name
#include "driver_names.def"

	.text
resolve:
	.cfi_startproc
	.irp register, rdi, rsi, rdx, rcx, r8, r9
	push %\register
	.cfi_adjust_cfa_offset 8
	.endr
	// No call has more than two floating arguments. This also aligns the stack.
	sub $24, %rsp
	.cfi_adjust_cfa_offset 24
	movq %xmm0, (%rsp)
	movq %xmm1, 8(%rsp)
	mov %r11, %rdi
	call gs_forward@PLT
	movq (%rsp), %xmm0
	movq 8(%rsp), %xmm1
	add $24, %rsp
	.cfi_adjust_cfa_offset -24
	.irp register, r9, r8, rcx, rdx, rsi, rdi
	pop %\register
	.cfi_adjust_cfa_offset -8
	.endr
	jmp *%rax
	.cfi_endproc

	.section .note.GNU-stack, "", @progbits
