# Driver calls that fail, and what goes wrong on machines with several GPUs.

add_library(at-exit MODULE faults/at_exit.c)
target_link_libraries(at-exit PRIVATE gridsplit cuda-headers)
gridsplit_program(persistent faults/persistent.cu)
gridsplit_program(leapfrog faults/leapfrog.cu)
set(sweep ${CMAKE_CURRENT_SOURCE_DIR}/faults/sweep.py ${PROJECT_BINARY_DIR})
gridsplit_test(faults/sweep ${sweep} --calls 50)
# Few of its calls are those that an eviction depends on, so it takes them all.
gridsplit_test(faults/eviction ${sweep} short-reduction)
# The same for a download that fails when some of its pieces are on their way.
gridsplit_test(faults/download ${sweep} short-memory)
# A refusal makes memory short in the middle of a group of launches.
gridsplit_test(faults/deep-halos ${sweep} deep-halos --calls 80)

set(machines ${CMAKE_CURRENT_SOURCE_DIR}/faults/machines.sh ${PROJECT_BINARY_DIR})
gridsplit_test(faults/machines ${machines} emulator)
gridsplit_test(gpu/faults/machines ${machines} gpu)

target_sources(batch_test PRIVATE runtime/start_test.cpp)
gridsplit_test(runtime/ContextsWait batch_test --gtest_filter=AloneAtStart.ContextsWait*
  ENVIRONMENT GRIDSPLIT_SPLIT=auto GRIDSPLIT_DEVICES=emu:4)
gridsplit_test(runtime/EachContext batch_test --gtest_filter=AloneAtStart.EachContext*
  ENVIRONMENT GRIDSPLIT_SPLIT=always GRIDSPLIT_DEVICES=emu:4 GRIDSPLIT_EMULATOR=busy=1)
