# A project that knows of gridsplit.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C)
find_package(gridsplit 0.1 REQUIRED)

gridsplit_add_ptx(stencil ${SAMPLES}/stencil/stencil.cl --emulator)
foreach(runtime IN ITEMS runtime runtime_static)
  add_executable(with_${runtime} ${SAMPLES}/stencil/stencil.c ${SAMPLES}/common/sample.c)
  target_link_libraries(with_${runtime} PRIVATE gridsplit::plugin gridsplit::${runtime} m)
endforeach()
