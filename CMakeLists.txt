cmake_minimum_required(VERSION 3.25)
project(gridsplit VERSION 0.1.0 LANGUAGES C CXX ASM
        DESCRIPTION "Runs a single-GPU CUDA program on several GPUs")

option(GRIDSPLIT_TESTS "Build the tests" ON)
option(GRIDSPLIT_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  message(FATAL_ERROR "gridsplit builds on x86-64 Linux only.")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Planning fills small structs field by field and copies them. Vector loads of those stall.
set(CMAKE_C_FLAGS_RELEASE "-O2 -fno-tree-slp-vectorize -fno-semantic-interposition")
set(CMAKE_CXX_FLAGS_RELEASE -O1)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra $<$<BOOL:${GRIDSPLIT_WERROR}>:-Werror>)

set(GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
# Each .cu object has weak stubs for CUDA's calls, so nothing else would bring in the static runtime.
set(STATIC_RUNTIME_FLAG
    -Wl,--undefined=gridsplit_static_runtime,--export-dynamic-symbol=gridsplit_static_runtime)
include(cmake/Dependencies.cmake)
include(cmake/NameLists.cmake)

# The build tree has the layout of an installed prefix, so gridsplit-cc works in both.
add_subdirectory(support)
add_subdirectory(analysis-db)
add_subdirectory(host-transform)
add_subdirectory(passes)
add_subdirectory(scripts)
include(cmake/Programs.cmake)
add_subdirectory(runtime)
add_subdirectory(runtime/doctor)
include(cmake/StaticRuntime.cmake)
add_subdirectory(samples)
include(cmake/Packages.cmake)
# All that is installed, and one sample.
add_custom_target(quickstart)
add_dependencies(quickstart heat-program gridsplit-doctor gridsplit-static)
if(GRIDSPLIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
