add_library(gridsplit-runtime-objects OBJECT
  report.c settings.c
  api/allocation.c api/contexts.c api/copies.c api/driver_front.c api/exports.S api/foreign_code.c
  api/forward.c api/launch.c api/modules.c api/session.c api/streams.c api/visible.c
  plan/cost.c plan/part.c plan/plan.c
  memory/buffers.c memory/coherence.c memory/copies.c memory/holders.c memory/spans.c
  submit/commands.c submit/hazards.c submit/lane.c submit/staging.c submit/stream.c
  device/code.c device/devices.c device/driver.c device/links.c device/queue.c device/slices.c
  device/window.c)
target_include_directories(gridsplit-runtime-objects PRIVATE ${GENERATED_DIR})
target_link_libraries(gridsplit-runtime-objects PUBLIC
  gridsplit-analysis-db cuda-headers Threads::Threads ${CMAKE_DL_LIBS})

# Both libraries answer to CUDA's names, and neither may end up calling the other's by accident.
set(export_list ${CMAKE_CURRENT_SOURCE_DIR}/libgridsplit.map)
set(export_options LINKER:--version-script=${export_list} LINKER:-Bsymbolic LINKER:--no-undefined)

add_library(gridsplit SHARED)
target_link_libraries(gridsplit PRIVATE gridsplit-runtime-objects)
target_link_options(gridsplit PRIVATE ${export_options})
set_target_properties(gridsplit PROPERTIES
  SOVERSION 0 LINK_DEPENDS ${export_list} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS gridsplit DESTINATION lib)

add_subdirectory(emulator)
