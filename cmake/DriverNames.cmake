# Lists every function and every error of the Driver API, from the toolkit's cuda.h.

set(cuda_header ${GRIDSPLIT_CUDA}/include/cuda.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${cuda_header})

# The internal view also declares the older versions of each call, and their per-thread forms.
set(declarations "")
foreach(view IN ITEMS GRIDSPLIT_PLAIN CUDA_API_PER_THREAD_DEFAULT_STREAM __CUDA_API_VERSION_INTERNAL)
  execute_process(COMMAND ${CLANG} -E -P -x c -D${view} ${cuda_header}
                  OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(APPEND declarations "${text}")
endforeach()

function(gridsplit_write_list file pattern macro)
  string(REGEX MATCHALL "${pattern}" entries "${declarations}")
  list(TRANSFORM entries REPLACE "${pattern}" "${macro}(\\1)\n")
  list(REMOVE_DUPLICATES entries)
  list(JOIN entries "" text)
  file(CONFIGURE OUTPUT ${GENERATED_DIR}/${file} CONTENT "${text}")
endfunction()

gridsplit_write_list(driver_names.def "CUresult[ \n]+(cu[A-Za-z0-9_]+) *\\(" GS_DRIVER_NAME)
gridsplit_write_list(driver_errors.def "(CUDA_(SUCCESS|ERROR_[A-Z0-9_]+)) *=" GS_DRIVER_ERROR)
