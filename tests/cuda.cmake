# Single-source programs: the cases, the runtime API's tests, and builds that were written for nvcc.

# gridsplit_passes(NAME MACHINES CONDITION PROGRAM [ARGUMENTS...])
function(gridsplit_passes name machines condition program)
  foreach(machine IN LISTS machines)
    string(REGEX MATCH gpu prefix ${machine})
    string(JOIN / test ${prefix} ${name})
    gridsplit_test(${test} ${programs}/passes.sh ${PROJECT_BINARY_DIR} ${machine} ${condition}
                   ${CMAKE_CURRENT_BINARY_DIR}/${program} ${ARGN})
  endforeach()
endfunction()

set(all_split "split_launches == launches > 0")
set(some_split "split_launches > 0")

# Where the blocks do not cooperate, even the cases that need only be correct are split.
set(irregular_but_split irregular_flag_symbols irregular_histogram_extrema irregular_pointer_table
                        irregular_scatter_ptx)
file(GLOB cases RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cases CONFIGURE_DEPENDS cases/*.cu)
list(TRANSFORM cases REPLACE "\\.cu$" "")
list(REMOVE_ITEM cases library_saxpy)
foreach(case IN LISTS cases)
  file(STRINGS cases/${case}.cu expectation LIMIT_COUNT 1)
  set(condition "launches > 0")
  if(expectation MATCHES "split" OR case IN_LIST irregular_but_split)
    set(condition ${all_split})
  endif()
  gridsplit_program(${case} cases/${case}.cu)
  gridsplit_passes(cases/${case} "emulator;gpu" ${condition} ${case})
endforeach()

foreach(case IN ITEMS host_partial_copies host_reuse_and_realloc)
  gridsplit_program(${case}_per_thread cases/${case}.cu FLAGS --default-stream per-thread)
  gridsplit_passes(cases/${case}/per-thread "emulator;gpu" ${all_split} ${case}_per_thread)
endforeach()

# Splitting resumes after each call into the library. A minimal toolkit has no cuBLAS.
if(EXISTS ${GRIDSPLIT_CUDA}/include/cublas_v2.h)
  add_library(standin-cublas SHARED cuda/standin_cublas.c)
  target_link_libraries(standin-cublas PRIVATE cuda-headers)
  target_compile_definitions(standin-cublas PRIVATE EMULATOR_PATH="$<TARGET_FILE:gridsplit-emulator>")
  set_target_properties(standin-cublas PROPERTIES OUTPUT_NAME cublas-standin)
  gridsplit_program(library_standin cases/library_saxpy.cu FLAGS $<TARGET_FILE:standin-cublas>
                    -Xlinker -rpath,${CMAKE_CURRENT_BINARY_DIR} DEPENDS standin-cublas)
  gridsplit_passes(cases/library_saxpy emulator ${all_split} library_standin)
  gridsplit_program(library_saxpy cases/library_saxpy.cu FLAGS -lcublas)
  gridsplit_passes(cases/library_saxpy gpu ${all_split} library_saxpy)
endif()

foreach(program IN ITEMS device_features runtime_api several_gpus streams thrust_and_cub)
  gridsplit_program(${program} cuda/${program}.cu)
endforeach()
gridsplit_program(several_gpus_with_peers cuda/several_gpus.cu FLAGS -DPEER_COPY)
gridsplit_passes(cuda/streams "emulator;gpu" ${some_split} streams)
gridsplit_passes(cuda/streams/raised-flag quick "'another stream' in kernels[-1]['reason']" streams raised-flag-alone)
gridsplit_passes(cuda/streams/flag gpu ${some_split} streams flag-alone)
foreach(seed RANGE 1 4)
  gridsplit_test(cuda/streams/one-device/${seed} ${CMAKE_CURRENT_BINARY_DIR}/streams temporaries
                 ENVIRONMENT GRIDSPLIT_DEVICES=emu:1 GRIDSPLIT_EMULATOR=seed=${seed})
endforeach()
gridsplit_test(gpu/cuda/streams/unsplit ${programs}/on_gpu.sh ${PROJECT_BINARY_DIR} env
               GRIDSPLIT_SPLIT=never ${CMAKE_CURRENT_BINARY_DIR}/streams transitive)
gridsplit_passes(cuda/runtime_api "emulator;gpu" ${some_split} runtime_api)
gridsplit_passes(cuda/reset "quick;gpu" ${some_split} runtime_api reset-alone)
gridsplit_passes(cuda/fault "emulator;gpu" ${some_split} runtime_api fault-alone)
gridsplit_passes(cuda/device_features "quick;gpu" ${some_split} device_features)
gridsplit_passes(cuda/thrust_and_cub "quick;gpu" ${some_split} thrust_and_cub)
gridsplit_test(messages ${programs}/messages.sh ${PROJECT_BINARY_DIR})

add_custom_command(OUTPUT built_by_nvcc.o
  COMMAND ${GRIDSPLIT_CUDA}/bin/nvcc -c ${CMAKE_CURRENT_SOURCE_DIR}/cuda/built_by_nvcc.cu -o built_by_nvcc.o
  DEPENDS cuda/built_by_nvcc.cu cuda/expect.h VERBATIM)
gridsplit_program(outside cuda/outside.cu FLAGS built_by_nvcc.o DEPENDS built_by_nvcc.o)
gridsplit_passes(cuda/outside gpu "split_launches == launches - 2" outside)
gridsplit_passes(cuda/spinning gpu "split_launches == launches - 1" outside spinning-alone)
gridsplit_passes(cuda/entry-points gpu "split_launches == 2" outside entry-points-alone)

foreach(way IN ITEMS make cmake commands sanitizers by_hand)
  gridsplit_test(builds/${way} ${CMAKE_CURRENT_SOURCE_DIR}/builds/builds.sh ${PROJECT_BINARY_DIR}
                 ${GRIDSPLIT_CUDA} ${way})
endforeach()

foreach(run IN ITEMS "bfs 9000" "cg 70 4" "histogram 40000" "jacobi 90 75 4" "kmeans 5000 3")
  separate_arguments(arguments UNIX_COMMAND ${run})
  list(POP_FRONT arguments sample)
  # One kernel of k-means has one block.
  gridsplit_passes(samples/${sample} "emulator;gpu" "kernels[0]['reason'] is None and split_launches >= launches / 2"
                   ../samples/${sample} ${arguments})
endforeach()
foreach(run IN ITEMS "diffusion 35 19 21 4" "elimination 70 2" "ticks changing 5001 4" "triad 5001")
  separate_arguments(arguments UNIX_COMMAND ${run})
  list(POP_FRONT arguments sample)
  # The last launches of an elimination have one block.
  gridsplit_passes(samples/${sample} "quick;gpu" "split_launches >= 0.8 * launches > 0" ../samples/${sample} ${arguments})
endforeach()
gridsplit_test(benchmark ${programs}/benchmark.sh ${PROJECT_BINARY_DIR})

gridsplit_program(banded_product cuda/banded_product.cu)
gridsplit_test(banded_product ${programs}/banded_product.sh ${PROJECT_BINARY_DIR})

gridsplit_program(groups cuda/groups.cu FLAGS -arch=sm_80)
gridsplit_passes(cuda/groups "quick;gpu" ${all_split} groups)
gridsplit_program(indirect cuda/indirect.cu)
gridsplit_passes(cuda/indirect "emulator;gpu" "all(k['reason'] is None for k in kernels[2:])" indirect)
gridsplit_program(statics cuda/statics.cu FLAGS -rdc=true)
gridsplit_passes(cuda/statics "quick;gpu" ${all_split} statics)

# Enough bytes for several threads to stage them, and no whole number of slots.
foreach(direction IN ITEMS up down)
  gridsplit_passes(samples/transfer-${direction} "quick;gpu" "launches == 0" ../samples/transfer ${direction} 70000004)
endforeach()

gridsplit_program(fields cuda/fields.cu)
gridsplit_program(short_memory cuda/short_memory.cu)
gridsplit_test(short_memory ${programs}/short_memory.sh ${PROJECT_BINARY_DIR} emulator)
gridsplit_test(gpu/short_memory ${programs}/short_memory.sh ${PROJECT_BINARY_DIR} gpu)
gridsplit_passes(samples/allocation "quick;gpu" "launches == 0" ../samples/allocation 3000 3000)
