# The runtime's own kernels travel inside it, for GPUs and for the emulator.
gridsplit_kernels(helpers.ptx device/helper_kernels.cu --whole -I${PROJECT_SOURCE_DIR})
set(helpers ${CMAKE_CURRENT_BINARY_DIR}/helpers)
add_custom_command(OUTPUT helpers.fatbin
  COMMAND ${GRIDSPLIT_CUDA}/bin/nvcc -fatbin -arch=all-major -I${PROJECT_SOURCE_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR}/device/helper_kernels.cu -o helpers.fatbin
  DEPENDS device/helper_kernels.cu device/helper_job.h ../analysis-db/combiner.h VERBATIM)
set_source_files_properties(device/helpers.c PROPERTIES
  COMPILE_DEFINITIONS "GS_HELPER_PTX=\"${helpers}.ptx\";GS_HELPER_FATBIN=\"${helpers}.fatbin\""
  OBJECT_DEPENDS "${helpers}.ptx;${helpers}.fatbin")

add_library(gridsplit-runtime-objects OBJECT
  api/allocation.c api/answers.c api/architectures.c api/contexts.c api/copies.c api/credit.c
  api/dispatch.c api/driver_front.c api/host_functions.c api/images.c api/inspection.c api/launch.c
  api/mode.c api/modules.c api/observe.c api/parts.c api/recall.c api/session.c api/streaming.c
  api/streams.c api/visible.c
  api/batch/backlog.c api/batch/halo_groups.c api/batch/loops.c api/batch/pump.c api/batch/replay.c
  api/batch/tasks.c api/batch/tuner.c
  api/cudart/compiler_calls.c api/cudart/devices.c api/cudart/front.c api/cudart/kernels.c
  api/cudart/memory.c api/cudart/registry.c api/cudart/thread.c
  api/outside/foreign_code.c api/outside/imports.c api/outside/linkage_shared.c api/outside/routes.c
  api/outside/trampoline.S
  api/schedule/balance.c api/schedule/control.c api/schedule/layouts.c api/schedule/pace.c
  api/schedule/placing.c api/schedule/rebinding.c api/schedule/timetable.c
  api/verify/compare.c api/verify/regions.c api/verify/verify.c
  plan/box_sets.c plan/cost.c plan/deep_halos.c plan/indirect.c plan/part.c plan/plan.c
  plan/search.c plan/shares.c plan/split.c plan/tactics.c plan/tiles.c
  memory/buffers.c memory/coherence.c memory/contests.c memory/copies.c memory/directory.c
  memory/eviction.c memory/holders.c memory/map.c memory/patches.c memory/placement.c
  memory/seals.c memory/spans.c memory/stretches.c memory/transfers.c memory/vacancies.c
  memory/variables.c
  submit/commands.c submit/hazards.c submit/holds.c submit/lane.c submit/legacy.c submit/merge.c
  submit/playback.c submit/relay.c submit/samples.c submit/scratch.c submit/staging.c
  submit/stopwatch.c submit/stream.c submit/tape.c
  device/capacity.c device/code.c device/crew.c device/devices.c device/driver.c device/errand.c
  device/events.c device/graph.c device/helpers.c device/host_memory.c device/links.c device/node.c
  device/pageable.c device/queue.c device/slices.c device/timeline.c device/window.c
  output/advice.c output/figures.c output/json_report.c output/output.c output/table.c
  output/trace.c
  report.c settings.c)
add_dependencies(gridsplit-runtime-objects helpers.ptx-kernels)
target_include_directories(gridsplit-runtime-objects PRIVATE ${GENERATED_DIR})
cmake_path(GET CUDART_LIBRARY PARENT_PATH cudart_folder)
set_source_files_properties(device/driver.c PROPERTIES COMPILE_DEFINITIONS
  "GS_CUDART_NAME=\"libcudart.so.13\";GS_CUDART_FOLDER=\"${cudart_folder}\"")
target_link_libraries(gridsplit-runtime-objects PUBLIC
  gridsplit-analysis-db cuda-headers Threads::Threads ${CMAKE_DL_LIBS} m)

# Both libraries answer to CUDA's names, and neither may end up calling the other's by accident.
set(export_list ${CMAKE_CURRENT_SOURCE_DIR}/libgridsplit.map)
set(export_options LINKER:--version-script=${export_list} LINKER:-Bsymbolic LINKER:--no-undefined
  LINKER:-z,nodelete)

add_library(gridsplit SHARED)
target_link_libraries(gridsplit PRIVATE gridsplit-runtime-objects)
target_link_options(gridsplit PRIVATE ${export_options})
set_target_properties(gridsplit PROPERTIES
  SOVERSION 0 LINK_DEPENDS ${export_list} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS gridsplit DESTINATION lib)

set(link_stubs ${PROJECT_BINARY_DIR}/lib/gridsplit/include/gridsplit_stubs.s)
add_custom_command(OUTPUT ${link_stubs}
  COMMAND ${CLANG} -E -P -I${PROJECT_SOURCE_DIR} -I${GENERATED_DIR} -MD -MF link_stubs.d -MT ${link_stubs}
          ${CMAKE_CURRENT_SOURCE_DIR}/api/outside/link_stubs.S -o ${link_stubs}
  DEPFILE link_stubs.d VERBATIM)
add_custom_target(gridsplit-link-stubs ALL DEPENDS ${link_stubs})
install(FILES ${link_stubs} DESTINATION lib/gridsplit/include)

configure_file(include/gridsplit.h ${PROJECT_BINARY_DIR}/include/gridsplit.h COPYONLY)
install(FILES include/gridsplit.h DESTINATION include)

add_subdirectory(emulator)
