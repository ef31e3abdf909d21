add_library(gridsplit-plugin MODULE
  addresses.cpp analysis_managers.cpp analyze.cpp arguments.cpp arithmetic.cpp atoms.cpp bits.cpp
  condition.cpp effects.cpp emulate.cpp footprints.cpp inline_ptx.cpp inspector.cpp
  kernel_module.cpp known_calls.cpp merges.cpp part_function.cpp partition.cpp paths.cpp plugin.cpp
  polly_pieces.cpp polynomial.cpp probes.cpp projection.c ptx_statement.cpp query.cpp shapes.cpp
  skeleton.cpp slices.cpp source_names.cpp statics.cpp tuning.cpp values.cpp wrapping.cpp)
# Polly's folder comes first, or <isl/ctx.h> would silently come from another isl.
target_include_directories(gridsplit-plugin SYSTEM PRIVATE
  ${LLVM_INCLUDE_DIR}/polly ${LLVM_INCLUDE_DIR})
target_compile_definitions(gridsplit-plugin PRIVATE GRIDSPLIT_VERSION="${PROJECT_VERSION}")
target_compile_options(gridsplit-plugin PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>)
# libLLVM holds Polly and isl; linking libPolly too would register its options twice.
target_link_libraries(gridsplit-plugin PRIVATE
  gridsplit-analysis-db gridsplit-host-transform ${LLVM_LIBRARY})
set_target_properties(gridsplit-plugin PROPERTIES
  PREFIX "" OUTPUT_NAME gridsplit-llvm22
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gridsplit)
install(TARGETS gridsplit-plugin DESTINATION lib/gridsplit)

configure_file(optimiser.flags ${PROJECT_BINARY_DIR}/lib/gridsplit/optimiser.flags COPYONLY)
install(FILES optimiser.flags DESTINATION lib/gridsplit)
