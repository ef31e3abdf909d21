# Lists every function and error of both CUDA APIs, from the toolkit itself, as X-macro files.

# Writes MACRO(name) for each match of PATTERN in TEXT; the name is its first group.
function(gridsplit_write_list file macro pattern text)
  string(REGEX MATCHALL "${pattern}" entries "${text}")
  list(TRANSFORM entries REPLACE "${pattern}" "${macro}(\\1)\n")
  list(REMOVE_DUPLICATES entries)
  list(JOIN entries "" lines)
  file(CONFIGURE OUTPUT ${GENERATED_DIR}/${file} CONTENT "${lines}")
endfunction()

function(gridsplit_capture variable)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${${variable}}${text}" PARENT_SCOPE)
endfunction()

set(cuda_header ${GRIDSPLIT_CUDA}/include/cuda.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${cuda_header})

# The internal view also declares the older versions of each call. cudaProfiler.h has two more.
set(driver "CUresult cuProfilerStart( CUresult cuProfilerStop(")
foreach(view IN ITEMS GRIDSPLIT_PLAIN CUDA_API_PER_THREAD_DEFAULT_STREAM __CUDA_API_VERSION_INTERNAL)
  gridsplit_capture(driver ${CLANG} -E -P -x c -D${view} ${cuda_header})
endforeach()
gridsplit_write_list(driver_names.def GS_DRIVER_NAME "CUresult[ \n]+(cu[A-Za-z0-9_]+) *\\(" "${driver}")
gridsplit_write_list(driver_errors.def GS_DRIVER_ERROR "(CUDA_(SUCCESS|ERROR_[A-Z0-9_]+)) *=" "${driver}")

# CUDA 13 dropped these two, which many programs still call.
set(runtime " T cudaThreadSynchronize\n T cudaThreadExit\n")
gridsplit_capture(runtime ${LLVM_BIN_DIR}/llvm-nm -D ${CUDART_LIBRARY})
gridsplit_write_list(runtime_names.def GS_RUNTIME_NAME " T (_*cuda[A-Za-z0-9_]+)" "${runtime}")
gridsplit_capture(types ${CLANG} -E -P -x c ${GRIDSPLIT_CUDA}/include/driver_types.h)
gridsplit_write_list(runtime_errors.def GS_RUNTIME_ERROR "(cuda(Success|Error[A-Za-z0-9]+)) *=" "${types}")

gridsplit_capture(openmp ${LLVM_BIN_DIR}/llvm-nm -D ${OPENMP_LIBRARY})
gridsplit_write_list(openmp_names.def GS_OPENMP_NAME " [TW] ((__kmpc|omp|GOMP)_[A-Za-z0-9_]+)" "${openmp}")
