# Single-source CUDA, built with the three opt steps of ../by_hand.mk.
NAME := heat
HOSTS := heat
include ../by_hand.mk

CLANG := clang++-22 --cuda-path=$(CUDA) --cuda-gpu-arch=$(ARCH) -Wno-unknown-cuda-version

$(OUT)/kernels.bc: heat.cu | $(OUT)
	$(CLANG) --cuda-device-only $(FOR_ANALYSIS) -emit-llvm -c $< -o $@

# The host registers the PTX as its device code, and the runtime reads that as a C string.
$(OUT)/heat.host.bc: heat.cu $(OUT)/heat.ptx
	printf '\0' | cat $(OUT)/heat.ptx - >$(OUT)/heat.image
	$(CLANG) --cuda-host-only -O2 -Xclang -fcuda-include-gpubinary -Xclang $(OUT)/heat.image \
	  -emit-llvm -c $< -o $@
