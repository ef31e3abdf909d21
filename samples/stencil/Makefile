# The stencil, built with the three opt steps that gridsplit-cc otherwise runs for you.
#
#   make GRIDSPLIT=/the/prefix OUT=/a/folder [EMULATOR=1]

GRIDSPLIT ?= ../../build
OUT ?= ../../build/by-hand
CUDA ?= /usr/local/cuda
LIBCLC ?= /usr/lib/clc/nvptx64--nvidiacl.bc
ARCH ?= sm_75

OPT := opt-22 -load-pass-plugin $(GRIDSPLIT)/lib/gridsplit/gridsplit-llvm22.so
LINK_BITCODE := -Xclang -mlink-builtin-bitcode -Xclang

.DELETE_ON_ERROR:
.SECONDARY:

all: $(OUT)/stencil $(OUT)/stencil.ptx

$(OUT):
	mkdir -p $@

# The analysis wants IR that is ready to be optimised, but has not been.
$(OUT)/kernels.bc: stencil.cl | $(OUT)
	clang-22 -target nvptx64--nvidiacl -march=$(ARCH) --cuda-path=$(CUDA) \
	  -O3 -Xclang -disable-llvm-passes -Rpass-missed=gridsplit -fno-discard-value-names \
	  $(LINK_BITCODE) $(LIBCLC) $(LINK_BITCODE) $(CUDA)/nvvm/libdevice/libdevice.10.bc \
	  -emit-llvm -c $< -o $@

# Step 1: summarise the kernels.
$(OUT)/stencil.json: $(OUT)/kernels.bc
	$(OPT) -passes=gridsplit-analyze -gridsplit-db=$@ -pass-remarks-missed=gridsplit \
	  -disable-output $<

# Step 2: add the partitioned kernels and the summaries, then optimise.
$(OUT)/partitioned.bc: $(OUT)/kernels.bc $(OUT)/stencil.json
	$(OPT) -passes='gridsplit-partition,default<O3>' -gridsplit-db=$(OUT)/stencil.json $< -o $@

$(OUT)/stencil.ptx: $(OUT)/partitioned.bc
	llc-22 -O3 -mcpu=$(ARCH) -mattr=+ptx88 -fp-contract=fast $< -o $@
ifdef EMULATOR
	$(OPT) -passes=gridsplit-emulate $< -o $(OUT)/cpu.bc
	clang-22 -O1 -fPIC -shared $(OUT)/cpu.bc -lm -o $(OUT)/cpu.so
	base64 $(OUT)/cpu.so | sed 's|^|// gridsplit-emulator: |' >>$@
endif
	$(GRIDSPLIT)/bin/gridsplit-db seal $@

# Step 3: send the host's Driver API calls to the runtime.
vpath %.c ../common
$(OUT)/%.host.bc: %.c | $(OUT)
	clang-22 -O2 -isystem $(CUDA)/include -emit-llvm -c $< -o - | $(OPT) -passes=gridsplit-host -o $@

$(OUT)/stencil: $(OUT)/stencil.host.bc $(OUT)/sample.host.bc
	clang-22 -O2 $^ -L$(GRIDSPLIT)/lib -Wl,-rpath,$(abspath $(GRIDSPLIT))/lib -lgridsplit -lm -o $@
