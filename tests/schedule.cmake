# Shares, placement and rebinding.

gridsplit_gtest(schedule_test gridsplit-runtime-objects
  runtime/placing_test.cpp runtime/rebinding_test.cpp runtime/shares_test.cpp)

# schedule_test(CASES SPLIT DEVICES EMULATOR_OPTIONS [VARIABLE=VALUE...])
function(schedule_test cases split devices options)
  gridsplit_test(schedule/${cases}/${split}/${devices} schedule_test --gtest_filter=${cases}*
    ENVIRONMENT GRIDSPLIT_SPLIT=${split} GRIDSPLIT_DEVICES=emu:${devices} GRIDSPLIT_EMULATOR=${options} ${ARGN})
endfunction()

# Speeds outlast a context, so each of these has a process to itself.
schedule_test(Shares.SettleOn always 2 speeds=1:3)
schedule_test(Shares.SettleFor always 2 speeds=1:3,check=1)
schedule_test(Shares.ArePutOff always 2 speeds=1:3,execute=0)
schedule_test(Shares.AreTimed always 2 speeds=0.001,execute=0)
schedule_test(Shares.Follow always 4 work=counted,speeds=0.05)
schedule_test(Shares.AreFixed always 4 speeds=1:3,check=1 GRIDSPLIT_SHARES=5:1)
schedule_test(Placing auto 8 work=counted,check=1,speeds=0.05)
schedule_test(Placing.Random always 3 work=counted,check=1,peer=0,speeds=1:2)
schedule_test(Rebinding always 4 check=1,seed=1)
schedule_test(Rebinding.AThousand always 6 check=1,seed=2,peer=0)
gridsplit_test(gpu/schedule ${programs}/on_gpu.sh ${PROJECT_BINARY_DIR} $<TARGET_FILE:schedule_test>
               --gtest_filter=Rebinding.*:Placing.Random*)
gridsplit_program(own_devices cuda/own_devices.cu)
gridsplit_test(schedule/left_out ${programs}/left_out.sh ${PROJECT_BINARY_DIR})

gridsplit_passes(samples/raycast "quick;gpu" ${all_split} ../samples/raycast 128 8 32)
gridsplit_passes(samples/pipeline "quick;gpu" ${some_split} ../samples/pipeline 64 3)
gridsplit_program(reshuffled cuda/reshuffled.cu)
foreach(threads IN ITEMS 1 3)
  gridsplit_passes(schedule/reshuffled/${threads} "quick;gpu" "launches > 0" reshuffled 3 7 300 ${threads})
endforeach()
gridsplit_test(schedule/reshuffled/placed ${CMAKE_CURRENT_BINARY_DIR}/reshuffled 4 1 400
  ENVIRONMENT GRIDSPLIT_DEVICES=emu:4 GRIDSPLIT_EMULATOR=check=1,work=counted,speeds=0.05:0.02)
gridsplit_program(leaving cuda/leaving.cu FLAGS -arch=sm_90)
gridsplit_test(schedule/leaving ${programs}/leaving.sh ${PROJECT_BINARY_DIR})
gridsplit_test(gpu/schedule/leaving ${programs}/leaving.sh ${PROJECT_BINARY_DIR} gpu)
