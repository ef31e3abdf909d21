# OpenCL kernels and a driver-API host, built with the three opt steps of ../by_hand.mk.
NAME := stencil
HOSTS := stencil sample
include ../by_hand.mk

LIBCLC ?= /usr/lib/clc/nvptx64--nvidiacl.bc
LINK_BITCODE := -Xclang -mlink-builtin-bitcode -Xclang

$(OUT)/kernels.bc: stencil.cl | $(OUT)
	clang-22 -target nvptx64--nvidiacl -march=$(ARCH) --cuda-path=$(CUDA) $(FOR_ANALYSIS) \
	  $(LINK_BITCODE) $(LIBCLC) $(LINK_BITCODE) $(CUDA)/nvvm/libdevice/libdevice.10.bc \
	  -emit-llvm -c $< -o $@

vpath %.c ../common
$(OUT)/%.host.bc: %.c | $(OUT)
	clang-22 -O2 -isystem $(CUDA)/include -emit-llvm -c $< -o $@
