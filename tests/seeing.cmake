# The report, the trace and GRIDSPLIT_VERIFY.

gridsplit_program(seen cuda/seen.cu)

# Preloaded, it takes the runtime's place.
add_library(gridsplit-damaged SHARED programs/damage.c)
target_link_libraries(gridsplit-damaged PRIVATE gridsplit-runtime-objects)
get_target_property(runtime_link_options gridsplit LINK_OPTIONS)
target_link_options(gridsplit-damaged PRIVATE ${runtime_link_options}
  LINKER:--wrap=gs_evaluator_footprint,--wrap=gs_link_works,--wrap=gs_merge_finish)
set_target_properties(gridsplit-damaged PROPERTIES OUTPUT_NAME gridsplit SOVERSION 0)

gridsplit_test(seeing/report ${programs}/report.sh ${PROJECT_BINARY_DIR})
gridsplit_test(seeing/catches ${programs}/verify_catches.sh ${PROJECT_BINARY_DIR})
foreach(script IN ITEMS trace verify)
  gridsplit_test(seeing/${script} ${programs}/${script}.sh ${PROJECT_BINARY_DIR} emulator)
  gridsplit_test(gpu/seeing/${script} ${programs}/${script}.sh ${PROJECT_BINARY_DIR} gpu)
endforeach()
