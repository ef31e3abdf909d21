set(common common/sample.c common/sample.h)

gridsplit_program(heat heat/heat.cu)

foreach(sample IN ITEMS allocation bfs cg chains diffusion elimination histogram jacobi kmeans pipeline
                        raycast transfer triad)
  gridsplit_program(${sample} ${sample}/${sample}.cu FLAGS ${CMAKE_CURRENT_SOURCE_DIR}/common/sample.c
                    DEPENDS ${common})
endforeach()

gridsplit_kernels(matmul.ptx matmul/matmul.cl)
gridsplit_host(matmul matmul/matmul.c matmul/matmul.h ${common})
gridsplit_kernels(stencil.ptx stencil/stencil.cl)
gridsplit_host(stencil stencil/stencil.c stencil/stencil.h ${common})
gridsplit_kernels(nbody.ptx nbody/nbody.cl)
gridsplit_host(nbody nbody/nbody.c nbody/nbody.h ${common})
gridsplit_kernels(ticks.ptx ticks/ticks.cl)
gridsplit_host(ticks ticks/ticks.c ticks/ticks.h ${common})

# The baselines talk to the driver itself. Their kernels come from the same compiler and flags.
find_library(CUDA_STUB cuda PATHS ${GRIDSPLIT_CUDA} PATH_SUFFIXES lib64/stubs lib/stubs
             NO_DEFAULT_PATH REQUIRED)
gridsplit_kernels(nbody_by_hand.ptx baselines/nbody_by_hand.cl)
gridsplit_kernels(elimination_by_hand.ptx baselines/elimination_by_hand.cu)
foreach(sample IN ITEMS cg diffusion histogram jacobi triad)
  gridsplit_kernels(${sample}.ptx ${sample}/kernels.cu)
endforeach()
add_library(baseline-support STATIC baselines/slabs.c baselines/team.c ${common})
target_link_libraries(baseline-support PUBLIC cuda-headers ${CUDA_STUB} m Threads::Threads)
foreach(sample IN ITEMS cg diffusion elimination histogram jacobi matmul nbody ticks triad)
  add_executable(${sample}_by_hand baselines/${sample}_by_hand.c)
  target_link_libraries(${sample}_by_hand PRIVATE baseline-support)
  # The stub must not be found at run time.
  set_target_properties(${sample}_by_hand PROPERTIES SKIP_BUILD_RPATH ON)
endforeach()

# The baselines that nvcc builds: machine code for the GPUs of the published figures, PTX for others.
foreach(sample IN ITEMS cg chains diffusion elimination histogram jacobi pipeline raycast transfer triad)
  set(output ${sample}_by_nvcc)
  add_custom_command(OUTPUT ${output}
    COMMAND ${GRIDSPLIT_CUDA}/bin/nvcc -O2 -gencode arch=compute_90,code=sm_90
            -gencode arch=compute_75,code=compute_75 ${CMAKE_CURRENT_SOURCE_DIR}/${sample}/${sample}.cu
            $<TARGET_FILE:baseline-support> ${CUDA_STUB} -o ${output}
    # The other build of the sample knows which files it includes.
    DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${sample} baseline-support VERBATIM)
  add_custom_target(${output}-program ALL DEPENDS ${output})
  add_dependencies(${output}-program ${sample}-program)
endforeach()
