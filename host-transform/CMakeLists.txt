add_library(gridsplit-host-transform STATIC device_code.cpp host_pass.c managed_variables.cpp)
target_include_directories(gridsplit-host-transform SYSTEM PRIVATE ${LLVM_INCLUDE_DIR})
target_include_directories(gridsplit-host-transform PRIVATE ${GENERATED_DIR})
target_link_libraries(gridsplit-host-transform PRIVATE gridsplit-support)
