set(common common/sample.c common/sample.h)

gridsplit_program(heat heat/heat.cu)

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
foreach(baseline IN ITEMS stencil_by_hand nbody_by_hand)
  add_executable(${baseline} baselines/${baseline}.c baselines/team.c ${common})
  target_link_libraries(${baseline} PRIVATE cuda-headers ${CUDA_STUB} m)
  # The stub must not be found at run time.
  set_target_properties(${baseline} PROPERTIES SKIP_BUILD_RPATH ON)
endforeach()
