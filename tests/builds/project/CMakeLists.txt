# Written for nvcc.
# Debian 12's CMake cannot find CUDA 13 for a project that requires 3.25.
cmake_minimum_required(VERSION 3.24)
project(scale LANGUAGES C CXX CUDA)
find_package(CUDAToolkit REQUIRED)
set(CMAKE_CUDA_ARCHITECTURES 75 90-real)
add_compile_definitions(FACTOR=3)

add_library(separable STATIC src/scale.cu src/place.cu)
set_target_properties(separable PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
add_executable(with_static src/main.c)
target_link_libraries(with_static PRIVATE separable CUDA::cudart_static)

add_library(whole SHARED src/scale.cu)
add_executable(with_shared src/main.c)
target_link_libraries(with_shared PRIVATE whole CUDA::cudart)
