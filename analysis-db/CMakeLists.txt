add_library(gridsplit-analysis-db STATIC
  box.c carrier.c cover.c database.c evaluate.c explain.c expression.c polytope.c summary.c)
target_link_libraries(gridsplit-analysis-db PUBLIC gridsplit-support ${JANSSON_LIBRARY})

add_executable(gridsplit-db tool.c)
target_compile_definitions(gridsplit-db PRIVATE GRIDSPLIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(gridsplit-db PRIVATE gridsplit-analysis-db)
set_target_properties(gridsplit-db PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS gridsplit-db DESTINATION bin)
