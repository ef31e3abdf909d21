# Written for nvcc. The program has no .cu file, so gridsplit-cc never sees its host code.
# Debian 12's CMake cannot find CUDA 13 for a project that requires 3.25.
cmake_minimum_required(VERSION 3.24)
project(driver_project LANGUAGES C CUDA)
find_package(CUDAToolkit REQUIRED)

add_executable(stencil ${SAMPLES}/stencil/stencil.c ${SAMPLES}/common/sample.c)
target_link_libraries(stencil PRIVATE CUDA::cuda_driver m)
