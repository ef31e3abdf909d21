# Finds LLVM 22, a CUDA 13 toolkit and the C libraries.

function(gridsplit_require variable package)
  if(NOT ${variable})
    message(FATAL_ERROR "${variable} was not found. On Debian 12, install ${package}, "
                        "or run scripts/setup, which installs all that is missing.")
  endif()
endfunction()

find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config)
gridsplit_require(LLVM_CONFIG llvm-22-dev)
foreach(query IN ITEMS version bindir includedir libfiles)
  execute_process(COMMAND ${LLVM_CONFIG} --${query} OUTPUT_VARIABLE llvm_${query}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  if(NOT llvm_version MATCHES "^22\\.")
    set(found ${LLVM_CONFIG})
    # Or the next run would not look again.
    unset(LLVM_CONFIG CACHE)
    message(FATAL_ERROR "gridsplit needs LLVM 22, but ${found} is of LLVM ${llvm_version}. On Debian "
                        "12, install llvm-22-dev; or pass -DLLVM_CONFIG=<LLVM 22's llvm-config>.")
  endif()
endforeach()
set(LLVM_BIN_DIR ${llvm_bindir})
set(LLVM_INCLUDE_DIR ${llvm_includedir})
set(LLVM_LIBRARY ${llvm_libfiles})

find_file(POLLY_HEADER polly/ScopInfo.h PATHS ${LLVM_INCLUDE_DIR} NO_DEFAULT_PATH)
gridsplit_require(POLLY_HEADER libpolly-22-dev)
find_program(CLANG clang PATHS ${LLVM_BIN_DIR} NO_DEFAULT_PATH)
gridsplit_require(CLANG clang-22)
find_file(LIBCLC nvptx64--nvidiacl.bc PATHS /usr/lib/clc /usr/share/clc)
gridsplit_require(LIBCLC libclc-22)
find_library(JANSSON_LIBRARY jansson)
gridsplit_require(JANSSON_LIBRARY libjansson-dev)
find_library(JANSSON_ARCHIVE libjansson.a)
gridsplit_require(JANSSON_ARCHIVE libjansson-dev)
find_file(STB_HEADER stb/stb_ds.h)
gridsplit_require(STB_HEADER libstb-dev)
find_file(TREE_HEADER bsd/sys/tree.h)
gridsplit_require(TREE_HEADER libbsd-dev)
find_file(XXHASH_HEADER xxhash.h)
gridsplit_require(XXHASH_HEADER libxxhash-dev)
find_library(OPENMP_LIBRARY omp PATHS ${LLVM_BIN_DIR}/../lib NO_DEFAULT_PATH)
gridsplit_require(OPENMP_LIBRARY libomp-22-dev)
find_package(Threads REQUIRED)

if(NOT GRIDSPLIT_CUDA)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/find-cuda --fetch
                  OUTPUT_VARIABLE toolkit OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  set(GRIDSPLIT_CUDA ${toolkit} CACHE PATH "The CUDA toolkit's folder" FORCE)
endif()
add_library(cuda-headers INTERFACE)
target_include_directories(cuda-headers SYSTEM INTERFACE ${GRIDSPLIT_CUDA}/include)
find_library(CUDART_LIBRARY NAMES libcudart.so.13 PATHS ${GRIDSPLIT_CUDA} PATH_SUFFIXES lib64 lib
             NO_DEFAULT_PATH REQUIRED)
