# libgridsplit.a: the runtime and Jansson as one object, which shows only what the export list names.

# It takes the place of linkage_shared.c.
add_library(gridsplit-static-linkage OBJECT runtime/api/outside/linkage_static.c)
target_include_directories(gridsplit-static-linkage PRIVATE ${PROJECT_SOURCE_DIR} ${GENERATED_DIR})

set(export_list ${PROJECT_SOURCE_DIR}/runtime/libgridsplit.map)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${export_list})
file(STRINGS ${export_list} exports REGEX "global:")
string(REGEX MATCHALL "[^ ;\\]+\\*" exports "${exports}")
list(TRANSFORM exports PREPEND --keep-global-symbol=)

set(archive ${PROJECT_BINARY_DIR}/lib/libgridsplit.a)
set(parts $<FILTER:$<TARGET_OBJECTS:gridsplit-runtime-objects>,EXCLUDE,linkage_shared>
          $<TARGET_OBJECTS:gridsplit-static-linkage> $<TARGET_FILE:gridsplit-analysis-db>
          $<TARGET_FILE:gridsplit-support> ${JANSSON_ARCHIVE})
add_custom_command(OUTPUT ${archive} BYPRODUCTS gridsplit.o
  COMMAND ${CMAKE_LINKER} -r --wrap=dlopen --wrap=dlsym --wrap=gs_driver_load ${parts} -o gridsplit.o
  # A -static program has no _DYNAMIC, and must link in order to be told why it cannot run.
  COMMAND ${CMAKE_OBJCOPY} --wildcard ${exports} --weaken-symbol=_DYNAMIC gridsplit.o
  COMMAND ${CMAKE_AR} rcsD ${archive} gridsplit.o
  DEPENDS ${parts} ${export_list} gridsplit-runtime-objects gridsplit-static-linkage
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(gridsplit-static ALL DEPENDS ${archive})
install(FILES ${archive} DESTINATION lib)
