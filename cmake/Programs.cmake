# Builds kernels and driver-API hosts with the gridsplit-cc of this build tree.

set(gridsplit_tools gridsplit-plugin gridsplit-db gridsplit gridsplit-emulator
                    gridsplit-link-stubs ${GRIDSPLIT_CC} ${GRIDSPLIT_CC_PARTS})

# gridsplit_kernels(OUTPUT.ptx SOURCE [FLAGS...])
function(gridsplit_kernels output source)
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
