set(support ${PROJECT_BINARY_DIR}/lib/gridsplit)
set(steps cc/device.sh cc/host.sh cc/link.sh cc/options.sh)

configure_file(gridsplit-cc ${PROJECT_BINARY_DIR}/bin/gridsplit-cc COPYONLY)
configure_file(cc/gridsplit_nvcc.h ${support}/include/gridsplit_nvcc.h COPYONLY)
foreach(step IN LISTS steps)
  configure_file(${step} ${support}/${step} COPYONLY)
endforeach()
install(PROGRAMS gridsplit-cc DESTINATION bin)
install(FILES ${steps} DESTINATION lib/gridsplit/cc)
install(FILES cc/gridsplit_nvcc.h DESTINATION lib/gridsplit/include)

list(TRANSFORM steps PREPEND ${support}/)
set(GRIDSPLIT_CC ${PROJECT_BINARY_DIR}/bin/gridsplit-cc PARENT_SCOPE)
set(GRIDSPLIT_CC_PARTS ${steps} ${support}/optimiser.flags ${support}/include/gridsplit_nvcc.h PARENT_SCOPE)

cmake_path(GET CUDART_LIBRARY PARENT_PATH cuda_libraries)
file(STRINGS ${GRIDSPLIT_CUDA}/include/cuda.h cuda_version REGEX "^#define CUDA_VERSION ")
string(REGEX MATCH "[0-9]+" cuda_version "${cuda_version}")
set(toolchain "# The tools that gridsplit was built with.\n")
foreach(setting IN ITEMS version=${PROJECT_VERSION} llvm=${LLVM_BIN_DIR} cuda=${GRIDSPLIT_CUDA}
                         cuda_libraries=${cuda_libraries} cuda_version=${cuda_version}
                         libclc=${LIBCLC} libomp=${OPENMP_LIBRARY})
  string(REPLACE "'" "'\\''" setting "${setting}")
  string(REGEX REPLACE "^([a-z_]+)=(.*)$" "\\1='\\2'\n" line "${setting}")
  string(APPEND toolchain "${line}")
endforeach()
file(CONFIGURE OUTPUT ${support}/toolchain.sh CONTENT "@toolchain@" @ONLY)
install(FILES ${support}/toolchain.sh DESTINATION lib/gridsplit)
