add_library(gridsplit-emulator SHARED
  arithmetic.c census.c context.c copy.c device.c device_library.c failure.c fibre.c graph.c grid.c
  hints.c imports.c launch.c memory.c module.c nodes.c options.c record.c scheduler.c stream.c
  virtual_memory.c warp.c watch.c)
set_source_files_properties(arithmetic.c PROPERTIES COMPILE_OPTIONS -frounding-math)
target_link_libraries(gridsplit-emulator PRIVATE
  gridsplit-analysis-db cuda-headers Threads::Threads ${CMAKE_DL_LIBS} m resolv)
target_link_options(gridsplit-emulator PRIVATE ${export_options})
set_target_properties(gridsplit-emulator PROPERTIES
  LINK_DEPENDS ${export_list} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gridsplit)
install(TARGETS gridsplit-emulator DESTINATION lib/gridsplit)
