# The steps that gridsplit-cc otherwise runs for you. A sample's Makefile makes $(OUT)/kernels.bc and
# its host's bitcode, and includes this.
#
#   make GRIDSPLIT=/the/prefix OUT=/a/folder [EMULATOR=1]

GRIDSPLIT ?= ../../build
OUT ?= ../../build/by-hand/$(NAME)
CUDA ?= /usr/local/cuda
ARCH ?= sm_75

OPT := opt-22 -load-pass-plugin $(GRIDSPLIT)/lib/gridsplit/gridsplit-llvm22.so
# The analysis wants IR that is ready to be optimised, but has not been.
FOR_ANALYSIS := -O3 -Xclang -disable-llvm-passes -Rpass-missed=gridsplit -fno-discard-value-names

.DELETE_ON_ERROR:
.SECONDARY:

all: $(OUT)/$(NAME) $(OUT)/$(NAME).ptx

$(OUT):
	mkdir -p $@

# Step 1: summarise the kernels.
$(OUT)/$(NAME).json: $(OUT)/kernels.bc
	$(OPT) -passes=gridsplit-analyze -gridsplit-db=$@ -pass-remarks-missed=gridsplit \
	  -disable-output $<

# Step 2: add the partitioned kernels and the summaries, then optimise as gridsplit-cc does.
$(OUT)/partitioned.bc: $(OUT)/kernels.bc $(OUT)/$(NAME).json
	$(OPT) -passes='gridsplit-partition,default<O3>' -gridsplit-db=$(OUT)/$(NAME).json \
	  @$(GRIDSPLIT)/lib/gridsplit/optimiser.flags -gridsplit-linked $< -o $@

$(OUT)/$(NAME).ptx: $(OUT)/partitioned.bc
	llc-22 -O3 -mcpu=$(ARCH) -mattr=+ptx88 -fp-contract=fast $< -o $@
ifdef EMULATOR
	$(OPT) -passes=gridsplit-emulate $< -o $(OUT)/cpu.bc
	clang-22 -O1 -fPIC -shared $(OUT)/cpu.bc -lm -o $(OUT)/cpu.so
	base64 $(OUT)/cpu.so | sed 's|^|// gridsplit-emulator: |' >>$@
endif
	$(GRIDSPLIT)/bin/gridsplit-db seal $@

# Step 3: send the host's CUDA calls to the runtime.
$(OUT)/%.split.bc: $(OUT)/%.host.bc
	$(OPT) -passes=gridsplit-host $< -o $@

$(OUT)/$(NAME): $(HOSTS:%=$(OUT)/%.split.bc)
	clang++-22 -O2 $^ -L$(GRIDSPLIT)/lib -Wl,-rpath,$(abspath $(GRIDSPLIT))/lib -lgridsplit -o $@
