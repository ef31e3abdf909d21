# Written for nvcc. The program has no .cu file, so gridsplit-cc never sees its host code.
cmake_minimum_required(VERSION 3.25)
project(driver_project LANGUAGES C CUDA)
find_package(CUDAToolkit REQUIRED)

add_executable(stencil ${SAMPLES}/stencil/stencil.c ${SAMPLES}/common/sample.c)
target_link_libraries(stencil PRIVATE CUDA::cuda_driver m)
