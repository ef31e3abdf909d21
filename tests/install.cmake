# Packages, other builds' ways of finding gridsplit, the doctor, the fuzzers and the generated page.

foreach(way IN ITEMS packages consumer toolchain pkg_config static other_tools)
  gridsplit_test(install/${way} ${CMAKE_CURRENT_SOURCE_DIR}/builds/install.sh ${PROJECT_BINARY_DIR}
                 ${GRIDSPLIT_CUDA} ${way})
endforeach()
gridsplit_test(doctor ${programs}/doctor.sh ${PROJECT_BINARY_DIR} emulator)
gridsplit_test(gpu/doctor ${programs}/doctor.sh ${PROJECT_BINARY_DIR} gpu)
gridsplit_test(gpu/install/static ${CMAKE_CURRENT_SOURCE_DIR}/builds/install.sh ${PROJECT_BINARY_DIR}
               ${GRIDSPLIT_CUDA} static_on_gpu)
gridsplit_test(docs/calls ${PROJECT_SOURCE_DIR}/scripts/list-calls --check)

# gridsplit_fuzzer(NAME RUNS PATTERNS...). Only clang has libFuzzer, so it compiles the sources again.
function(gridsplit_fuzzer name runs)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB files fuzz/${name}.c ../support/array.* ../support/message.* ../support/text.* ${ARGN})
  list(FILTER files EXCLUDE REGEX "/tool\\.c$")
  set(sources ${files})
  list(FILTER sources INCLUDE REGEX "\\.c$")
  add_custom_command(OUTPUT fuzz_${name}
    COMMAND ${CLANG} -O1 -gline-tables-only -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}
            -isystem ${GRIDSPLIT_CUDA}/include -fsanitize=fuzzer,address,undefined
            -fno-sanitize-recover=all ${sources} ${JANSSON_LIBRARY} -o fuzz_${name}
    DEPENDS ${files} VERBATIM)
  add_custom_target(fuzz-${name} ALL DEPENDS fuzz_${name})
  gridsplit_test(fuzz/${name} ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/run.sh ${PROJECT_BINARY_DIR} ${name}
                 -runs=${runs})
endfunction()

gridsplit_fuzzer(database 1000 analysis-db/*.[ch])
gridsplit_fuzzer(settings 20000 runtime/settings.[ch] runtime/emulator/options.[ch])
