# Written for nvcc: gcc compiles the C file, and g++ links with NVIDIA's runtime.
NVCC ?= nvcc
NVCCFLAGS := -O2 -arch=sm_60 -DFACTOR=3 -Xcompiler -Wall,-fopenmp -MMD
LIBRARIES := -L$(CUDA)/lib64 -fopenmp

all: shared_runtime static_runtime

main.o: src/main.c
	gcc -I$(CUDA)/include -c $< -o $@

scale.o: src/scale.cu
	$(NVCC) $(NVCCFLAGS) -c $< -o $@

shared_runtime: main.o scale.o
	g++ $^ $(LIBRARIES) -Wl,--no-as-needed,-rpath,$(CUDA)/lib64 -lcudart -o $@

static_runtime: main.o scale.o
	g++ $^ $(LIBRARIES) -lcudart_static -ldl -lrt -lpthread -o $@

-include scale.d
