find_package(GTest REQUIRED)
set(programs ${CMAKE_CURRENT_SOURCE_DIR}/programs)

# gridsplit_test(NAME COMMAND... [ENVIRONMENT VARIABLE=VALUE...])
function(gridsplit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" ENVIRONMENT)
  add_test(NAME ${name} COMMAND ${test_UNPARSED_ARGUMENTS})
  set_tests_properties(${name} PROPERTIES
    SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT "${test_ENVIRONMENT}")
  if(name MATCHES "^gpu")
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK gpu)
  endif()
endfunction()

function(gridsplit_gtest name library)
  add_executable(${name} ${ARGN})
  target_compile_definitions(${name} PRIVATE SAMPLES="${PROJECT_BINARY_DIR}/samples")
  target_link_libraries(${name} PRIVATE ${library} gridsplit-analysis-db cuda-headers GTest::gtest_main)
endfunction()

gridsplit_gtest(unit_test gridsplit-runtime-objects
  unit/balance_test.cpp unit/database_test.cpp unit/directory_test.cpp unit/escape_test.cpp
  unit/expression_test.cpp unit/hazards_test.cpp unit/ram_test.cpp unit/sets_test.cpp
  unit/settings_test.cpp)
gridsplit_test(unit unit_test)
gridsplit_gtest(emulator_test gridsplit-emulator unit/emulator_test.cpp)
gridsplit_test(emulator emulator_test ENVIRONMENT GRIDSPLIT_EMULATOR=check=1)

gridsplit_test(lit ${LLVM_BIN_DIR}/lit -v ${CMAKE_CURRENT_SOURCE_DIR}/lit
  -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${LLVM_BIN_DIR} -Dcuda=${GRIDSPLIT_CUDA})
gridsplit_test(stages ${programs}/stages.sh)
include(install.cmake)

# A program that has the runtime linked in looks for the emulator beside itself.
foreach(folder IN ITEMS tests samples)
  file(CREATE_LINK ../lib/gridsplit ${PROJECT_BINARY_DIR}/${folder}/gridsplit SYMBOLIC)
endforeach()

gridsplit_kernels(kernels.ptx runtime/kernels.cu)
gridsplit_gtest(runtime_test gridsplit-runtime-objects
  runtime/irregular_test.cpp runtime/launch_test.cpp runtime/layout_test.cpp
  runtime/memory_test.cpp runtime/sequence_test.cpp runtime/stream_test.cpp)
foreach(setup IN ITEMS 2:peer=1 3:peer=0 4:peer=corrupt 8:peer=1 16:peer=1)
  string(REGEX MATCH "([0-9]+):(.*)" _ ${setup})
  gridsplit_test(runtime/${setup} runtime_test --gtest_filter=-Alone.*
    ENVIRONMENT GRIDSPLIT_SPLIT=always GRIDSPLIT_DEVICES=emu:${CMAKE_MATCH_1}
                GRIDSPLIT_EMULATOR=check=1,seed=${CMAKE_MATCH_1},${CMAKE_MATCH_2})
endforeach()
set(on_gpu ${programs}/on_gpu.sh ${PROJECT_BINARY_DIR} $<TARGET_FILE:runtime_test>)
gridsplit_test(gpu/runtime ${on_gpu} --gtest_filter=-Alone.*)
foreach(case IN ITEMS AnUnknownCall AFault)
  gridsplit_test(runtime/${case} runtime_test --gtest_filter=Alone.${case}*
    ENVIRONMENT GRIDSPLIT_SPLIT=always GRIDSPLIT_DEVICES=emu:3)
  gridsplit_test(gpu/runtime/${case} ${on_gpu} --gtest_filter=Alone.${case}*)
endforeach()

gridsplit_gtest(batch_test gridsplit-runtime-objects
  runtime/batch_test.cpp runtime/halo_test.cpp runtime/loop_test.cpp runtime/tuner_test.cpp)
set(together --gtest_filter=-Alone*:Tuner.*)
foreach(setup IN ITEMS 3:peer=0 4:peer=1 8:peer=1)
  string(REGEX MATCH "([0-9]+):(.*)" _ ${setup})
  gridsplit_test(batch/${setup} batch_test ${together}
    ENVIRONMENT GRIDSPLIT_SPLIT=always GRIDSPLIT_DEVICES=emu:${CMAKE_MATCH_1}
                GRIDSPLIT_EMULATOR=check=1,seed=${CMAKE_MATCH_1},${CMAKE_MATCH_2})
endforeach()
set(on_gpu ${programs}/on_gpu.sh ${PROJECT_BINARY_DIR} $<TARGET_FILE:batch_test>)
gridsplit_test(gpu/batch ${on_gpu} ${together})
foreach(case IN ITEMS AFault Exit LoopsRun WhatTheyWrote)
  gridsplit_test(batch/${case} batch_test --gtest_filter=Alone*.${case}*
    ENVIRONMENT GRIDSPLIT_SPLIT=always GRIDSPLIT_DEVICES=emu:3)
  gridsplit_test(gpu/batch/${case} ${on_gpu} --gtest_filter=Alone*.${case}*)
endforeach()
foreach(setup IN ITEMS Keeps:execute=0 GivesUp:execute=0,speeds=1:0.05
                       Trials:check=1,speeds=0.002:0.0002)
  string(REGEX MATCH "([A-Za-z]+):(.*)" _ ${setup})
  gridsplit_test(tuner/${CMAKE_MATCH_1} batch_test --gtest_filter=Tuner.${CMAKE_MATCH_1}*
    ENVIRONMENT GRIDSPLIT_SPLIT=auto GRIDSPLIT_SHARES=1 GRIDSPLIT_DEVICES=emu:4
                GRIDSPLIT_EMULATOR=${CMAKE_MATCH_2})
endforeach()

# No size is a multiple of its block, and each has at least 16 blocks along the split.
foreach(run IN ITEMS "matmul naive 261 19 35" "matmul tiled 245 19 13" "stencil 5 67 131 7"
                     "stencil 25 67 131 5" "nbody 3851 1")
  separate_arguments(arguments UNIX_COMMAND ${run})
  string(REGEX MATCH "^[a-z]+( naive| tiled| 5| 25)?" name ${run})
  string(REPLACE " " "-" name ${name})
  gridsplit_test(samples/${name} ${programs}/sample_matrix.sh ${PROJECT_BINARY_DIR} emulator ${arguments})
  gridsplit_test(gpu/samples/${name} ${programs}/sample_matrix.sh ${PROJECT_BINARY_DIR} gpu ${arguments})
endforeach()

set(samples ${PROJECT_SOURCE_DIR}/samples)
add_executable(stencil_mutant programs/mutant.c ${samples}/stencil/stencil.c ${samples}/common/sample.c)
target_link_libraries(stencil_mutant PRIVATE gridsplit-runtime-objects m)
target_link_options(stencil_mutant PRIVATE
  LINKER:--wrap=gs_submit_transfer,--wrap=gs_hazards_wait,--wrap=gs_queue_wait)
set_target_properties(stencil_mutant PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/samples)

foreach(script IN ITEMS baselines installed moved_bytes mutants settings)
  gridsplit_test(${script} ${programs}/${script}.sh ${PROJECT_BINARY_DIR} ${GRIDSPLIT_CUDA})
endforeach()

add_executable(sequence generated/sequence.c ${samples}/common/sample.c)
target_link_libraries(sequence PRIVATE gridsplit gridsplit-support cuda-headers m xxhash)
foreach(seed RANGE 1 3)
  gridsplit_test(generated/${seed} ${CMAKE_CURRENT_SOURCE_DIR}/generated/run.sh ${PROJECT_BINARY_DIR} ${seed} 60)
endforeach()
gridsplit_test(generated/hard ${CMAKE_CURRENT_SOURCE_DIR}/generated/run.sh ${PROJECT_BINARY_DIR} 1 6
               ${CMAKE_CURRENT_SOURCE_DIR}/generated/hard.cu)

set(tuned ${CMAKE_CURRENT_SOURCE_DIR}/generated/tuned.sh ${PROJECT_BINARY_DIR} ${GRIDSPLIT_CUDA})
gridsplit_test(generated/sums ${tuned} sums 1 60)
gridsplit_test(generated/untuned ${tuned} kernels 1 200)

include(cuda.cmake)
include(schedule.cmake)
include(seeing.cmake)
include(faults.cmake)
include(sanitized.cmake)
