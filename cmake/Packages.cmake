# What other builds find gridsplit by, the manual, and the packages that `cpack` makes.

include(CMakePackageConfigHelpers)
set(config_dir lib/cmake/gridsplit)
write_basic_package_version_file(${config_dir}/gridsplit-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/${config_dir}/gridsplit-config-version.cmake
        DESTINATION ${config_dir})

# Fills in cmake/package/NAME.in, for the build tree and the prefix alike.
function(gridsplit_package_file name folder)
  configure_file(cmake/package/${name}.in ${folder}/${name} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${folder}/${name} DESTINATION ${folder})
endfunction()

gridsplit_package_file(gridsplit-config.cmake ${config_dir})
gridsplit_package_file(toolchain.cmake ${config_dir})
gridsplit_package_file(gridsplit.pc lib/pkgconfig)
gridsplit_package_file(gridsplit-static.pc lib/pkgconfig)
gridsplit_package_file(gridsplit-cc.1 share/man/man1)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/gridsplit)
install(DIRECTORY docs thesis-notes DESTINATION share/doc/gridsplit)
install(FILES samples/heat/heat.cu DESTINATION share/doc/gridsplit/examples)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME gridsplit-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_PACKAGE_CONTACT "gridsplit's maintainers")
set(CPACK_PACKAGE_DESCRIPTION "\
gridsplit-cc takes the place of nvcc. The program that it builds splits each
kernel's grid over the GPUs, wherever that is proved safe.

It needs NVIDIA's CUDA 13 toolkit to compile, which Debian does not have: install
cuda-toolkit-13-0 from NVIDIA, or run \"gridsplit-cc --fetch-cuda\". To run on
GPUs it needs NVIDIA's driver 580 or later. Its emulator needs no GPU.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# The libraries come from dpkg-shlibdeps. These are what gridsplit-cc runs and reads.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "binutils, clang-22, g++, libclang-rt-22-dev, libclc-22, libomp-22-dev, llvm-22")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cuda-toolkit-13-0 | python3-pip")
include(CPack)
