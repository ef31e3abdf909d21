# From an archive, the linker takes the device stage and leaves the rest.
add_library(gridsplit-runtime-parts STATIC)
target_link_libraries(gridsplit-runtime-parts PUBLIC gridsplit-runtime-objects)

add_executable(gridsplit-doctor doctor.c findings.c link_table.c)
target_link_libraries(gridsplit-doctor PRIVATE
  gridsplit-runtime-parts gridsplit-analysis-db cuda-headers m)
# The emulator lies beside it.
set_target_properties(gridsplit-doctor PROPERTIES INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gridsplit)
add_dependencies(gridsplit-doctor gridsplit-emulator)
install(TARGETS gridsplit-doctor DESTINATION lib/gridsplit)
