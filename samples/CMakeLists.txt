set(common common/sample.c common/sample.h)

gridsplit_program(heat heat/heat.cu)

foreach(sample IN ITEMS bfs cg histogram jacobi kmeans transfer)
  gridsplit_program(${sample} ${sample}/${sample}.cu FLAGS ${CMAKE_CURRENT_SOURCE_DIR}/common/sample.c
                    DEPENDS ${common})
endforeach()

gridsplit_kernels(matmul.ptx matmul/matmul.cl)
gridsplit_host(matmul matmul/matmul.c ${common})
gridsplit_kernels(stencil.ptx stencil/stencil.cl)
gridsplit_host(stencil stencil/stencil.c stencil/stencil.h ${common})
gridsplit_kernels(nbody.ptx nbody/nbody.cl)
gridsplit_host(nbody nbody/nbody.c nbody/nbody.h ${common})

# The baselines talk to the driver itself. Their kernels come from the same compiler and flags.
find_library(CUDA_STUB cuda PATHS ${GRIDSPLIT_CUDA} PATH_SUFFIXES lib64/stubs lib/stubs
             NO_DEFAULT_PATH REQUIRED)
gridsplit_kernels(nbody_by_hand.ptx baselines/nbody_by_hand.cl)
foreach(sample IN ITEMS cg histogram jacobi)
  gridsplit_kernels(${sample}.ptx ${sample}/kernels.cu)
endforeach()
foreach(baseline IN ITEMS cg_by_hand histogram_by_hand jacobi_by_hand nbody_by_hand stencil_by_hand)
  string(REPLACE jacobi stencil source ${baseline})
  add_executable(${baseline} baselines/${source}.c baselines/team.c ${common})
  target_link_libraries(${baseline} PRIVATE cuda-headers ${CUDA_STUB} m)
  # The stub must not be found at run time.
  set_target_properties(${baseline} PROPERTIES SKIP_BUILD_RPATH ON)
endforeach()
target_compile_definitions(jacobi_by_hand PRIVATE WITH_NORM=1)

# The one baseline that nvcc builds.
add_custom_command(OUTPUT transfer_by_nvcc
  COMMAND ${GRIDSPLIT_CUDA}/bin/nvcc -O2 ${CMAKE_CURRENT_SOURCE_DIR}/transfer/transfer.cu
          ${CMAKE_CURRENT_SOURCE_DIR}/common/sample.c ${CUDA_STUB} -o transfer_by_nvcc
  DEPENDS transfer/transfer.cu common/runtime_sample.h ${common} VERBATIM)
add_custom_target(transfer_by_nvcc-program ALL DEPENDS transfer_by_nvcc)
