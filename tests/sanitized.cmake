# For scripts/sanitize: only the product is compiled again, and the tests' objects are the full build's.
if(GRIDSPLIT_FULL_BUILD)
  foreach(program IN ITEMS unit_test emulator_test runtime_test batch_test schedule_test)
    get_target_property(objects ${program} SOURCES)
    list(TRANSFORM objects REPLACE "^${CMAKE_CURRENT_SOURCE_DIR}/" "")
    list(TRANSFORM objects REPLACE ".+" "${GRIDSPLIT_FULL_BUILD}/tests/CMakeFiles/${program}.dir/\\0.o")
    set_target_properties(${program} PROPERTIES SOURCES "${objects}" LINKER_LANGUAGE CXX)
  endforeach()
  # The hash functions of stb_ds shift bytes into an int's sign, which GCC defines.
  target_compile_options(gridsplit-support PRIVATE -fno-sanitize=shift-base)
endif()
