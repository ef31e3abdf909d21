# Builds kernels and driver-API hosts with the gridsplit-cc of this build tree.

set(gridsplit_tools gridsplit-plugin gridsplit-db gridsplit gridsplit-emulator
                    gridsplit-link-stubs ${GRIDSPLIT_CC} ${GRIDSPLIT_CC_PARTS})

# gridsplit_kernels(OUTPUT.ptx SOURCE [FLAGS...])
function(gridsplit_kernels output source)
  # A build of the runtime alone takes them from a full build, and so needs no plugin.
  if(GRIDSPLIT_FULL_BUILD)
    file(RELATIVE_PATH built ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR}/${output})
    configure_file(${GRIDSPLIT_FULL_BUILD}/${built} ${output} COPYONLY)
    add_custom_target(${output}-kernels)
    return()
  endif()
  add_custom_command(OUTPUT ${output}
    COMMAND ${GRIDSPLIT_CC} --emulator -ptx ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output}
            -MD -MF ${output}.d -MT ${CMAKE_CURRENT_BINARY_DIR}/${output} ${ARGN}
    DEPENDS ${source} gridsplit-plugin gridsplit-db ${GRIDSPLIT_CC} ${GRIDSPLIT_CC_PARTS}
    DEPFILE ${output}.d VERBATIM)
  add_custom_target(${output}-kernels ALL DEPENDS ${output})
endfunction()

# gridsplit_host(OUTPUT SOURCES...)
function(gridsplit_host output)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE files)
  set(sources ${files})
  list(FILTER sources EXCLUDE REGEX "\\.h$")
  add_custom_command(OUTPUT ${output}
    COMMAND ${GRIDSPLIT_CC} -O2 -Xcompiler=-Wall,-Wextra$<$<BOOL:${GRIDSPLIT_WERROR}>:,-Werror> ${sources}
            -o ${output}
    DEPENDS ${files} ${gridsplit_tools} COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${output}-host ALL DEPENDS ${output})
endfunction()

# gridsplit_program(OUTPUT SOURCE.cu [FLAGS ...] [DEPENDS ...])
function(gridsplit_program output source)
  cmake_parse_arguments(PARSE_ARGV 2 program "" "" "FLAGS;DEPENDS")
  # The runtime is found when the program runs, so only the compiler makes it out of date.
  add_custom_command(OUTPUT ${output}
    COMMAND ${GRIDSPLIT_CC} --emulator -O1 ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output}
            -MD -MF ${output}.d -MT ${CMAKE_CURRENT_BINARY_DIR}/${output} ${program_FLAGS}
    DEPENDS ${source} gridsplit-plugin ${GRIDSPLIT_CC} ${GRIDSPLIT_CC_PARTS} ${program_DEPENDS}
    DEPFILE ${output}.d VERBATIM)
  add_custom_target(${output}-program ALL DEPENDS ${output})
  add_dependencies(${output}-program gridsplit gridsplit-db gridsplit-emulator gridsplit-link-stubs)
endfunction()
