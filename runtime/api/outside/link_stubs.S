// Assembled into every object that gridsplit-cc makes from a .cu file.
//
// Builds link such objects with plain g++ and -lcudart. A definition in an object wins over one in
// a library, so these stubs catch the calls of all the program's files, and the first one that runs
// loads the runtime. The object needs no flag on the link line, and no variable at run time.
#include "runtime/api/outside/arguments.inc"

	.macro GRIDSPLIT_LIBRARY label, name, path
	.section .data.gridsplit_\label, "awG", @progbits, gridsplit_\label, comdat
	.balign 8
.Llibrary_\label:
	.quad 0, 1f, 2f
1:	.asciz "\name"
2:	.asciz "\path"
	.section .text.gridsplit_\label, "axG", @progbits, gridsplit_\label, comdat
.Lbind_\label:
	.cfi_startproc
	SAVE_ARGUMENTS
	mov .Llibrary_\label(%rip), %rax
	// By name first, so that the usual search finds a prefix that has moved.
	.irp place, 8, 16
	test %rax, %rax
	jnz 1f
	mov .Llibrary_\label + \place(%rip), %rdi
	mov $2, %esi // RTLD_NOW
	call dlopen@PLT
	.endr
	test %rax, %rax
	jz 2f
1:	mov %rax, .Llibrary_\label(%rip)
	mov %rax, %rdi
	mov SLOT(%rbp), %rsi
	add $8, %rsi
	call dlsym@PLT
	test %rax, %rax
	jz 2f
	mov SLOT(%rbp), %r11
	mov %rax, (%r11)
	JUMP_WITH_ARGUMENTS (%r11)
2:	call dlerror@PLT
	mov $127, %edi
	lea 3f(%rip), %rsi
	mov %rax, %rdx
	xor %eax, %eax
	call errx@PLT
3:	.asciz "gridsplit: %s"
	.cfi_endproc
	.endm

	.macro GRIDSPLIT_STUB label, name, prefix
	.section .data.gridsplit_\label, "awG", @progbits, gridsplit_\label, comdat
	.balign 8
1:	.quad .Lbind_\label
	.asciz "\prefix\name"
	.section .text.gridsplit_\label, "axG", @progbits, gridsplit_\label, comdat
	.weak \name
	.type \name, @function
\name:	lea 1b(%rip), %r11
	jmp *(%r11)
	.endm

	.macro GRIDSPLIT_RUNTIME_STUBS path
	GRIDSPLIT_LIBRARY runtime, libgridsplit.so.0, "\path"
	GRIDSPLIT_STUB runtime, gridsplit_uses_several_gpus
#define GS_RUNTIME_NAME(name) GRIDSPLIT_STUB runtime, name, gridsplit_
#include "runtime_names.def"
	.text
	.endm

	// clang's OpenMP code needs LLVM's library, which also serves the code that gcc compiled.
	.macro GRIDSPLIT_OPENMP_STUBS path
	GRIDSPLIT_LIBRARY openmp, libomp.so.5, "\path"
#define GS_OPENMP_NAME(name) GRIDSPLIT_STUB openmp, name
#include "openmp_names.def"
	.text
	.endm
