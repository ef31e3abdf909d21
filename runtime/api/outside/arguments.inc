// Keeps a call's argument registers across other calls, in a frame that %rbp points to.
// The integer ones lie in order from ARGUMENTS(%rbp), and %r11 at SLOT(%rbp).

#define ARGUMENTS -192
#define SLOT -136

	.macro SAVE_ARGUMENTS
	push %rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	mov %rsp, %rbp
	.cfi_def_cfa_register %rbp
	sub $128, %rsp
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7
	movups %xmm\n, 16 * \n(%rsp)
	.endr
	.irp register, r11, rax, r9, r8, rcx, rdx, rsi, rdi
	push %\register
	.endr
	.endm

	.macro RESTORE_ARGUMENTS
	mov ARGUMENTS(%rbp), %rdi
	mov ARGUMENTS + 8(%rbp), %rsi
	mov ARGUMENTS + 16(%rbp), %rdx
	mov ARGUMENTS + 24(%rbp), %rcx
	mov ARGUMENTS + 32(%rbp), %r8
	mov ARGUMENTS + 40(%rbp), %r9
	mov ARGUMENTS + 48(%rbp), %rax
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7
	movups -128 + 16 * \n(%rbp), %xmm\n
	.endr
	.endm

	// Leaves no trace on the stack: the target sees the program as its caller.
	.macro JUMP_WITH_ARGUMENTS target
	.cfi_remember_state
	RESTORE_ARGUMENTS
	leave
	.cfi_def_cfa %rsp, 8
	jmp *\target
	.cfi_restore_state
	.endm
