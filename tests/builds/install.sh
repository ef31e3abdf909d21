#!/usr/bin/env bash
# What a stranger installs, used from a prefix that has been moved to a path with spaces.
# usage: install.sh BUILD CUDA packages|consumer|toolchain|pkg_config|static|static_on_gpu|other_tools
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/../programs/common.sh"
cuda=$2 prefix="$scratch/a prefix" samples=$root/samples
cc=$prefix/bin/gridsplit-cc
stencil=("$samples/stencil/stencil.c" "$samples/common/sample.c")
export GRIDSPLIT_DEVICES=emu:4 GRIDSPLIT_EMULATOR=check=1
cmake --install "$build" --prefix "$scratch/plain" >/dev/null
mv "$scratch/plain" "$prefix"
cd "$scratch"

# The program loads the stencil.ptx that lies beside it.
expect_stencil() {
  rm -f "$GRIDSPLIT_REPORT"
  checksum_of "$1" 5 70 90 4 >/dev/null
  expect_report "split_launches == 4"
}

# expect_refusal WORDS COMMAND...
expect_refusal() {
  ! "${@:2}" >"$scratch/stdout" 2>&1 || fail "${*:2} succeeded"
  expect_said stdout "$1"
}

# expect_matches PATTERN COMMAND...
expect_matches() {
  "${@:2}" >"$scratch/stdout"
  grep -qE -- "$1" "$scratch/stdout" || fail "no '$1' from ${*:2}"
}

expect_static() {
  [[ $(readelf -d "$1") != *@(libgridsplit|libjansson)* ]] || fail "$1 needs a shared library"
}

with_packages() {
  local option
  cpack --config "$build/CPackConfig.cmake" -B packages >/dev/null
  expect_matches 'clang-22.*libjansson4' dpkg-deb --field packages/gridsplit_*.deb Depends
  dpkg-deb --extract packages/gridsplit_*.deb deb
  mkdir "un packed" && tar -C "un packed" --strip-components=1 -xf packages/gridsplit-*.tar.gz
  diff -r deb/usr "un packed"
  ! grep -rlF -e "$root/" -e "$build/" "$prefix" "un packed" || fail "those files name the source or build tree"
  "un packed/bin/gridsplit-cc" --emulator "un packed/share/doc/gridsplit/examples/heat.cu" -o heat
  expect_pass ./heat
  expect_report "split_launches == launches > 0"

  ! nm -D --defined-only "$prefix/lib/libgridsplit.so" | grep -vE ' (gridsplit_|_*cu)' || fail "those are exported"
  expect_matches '^gridsplit-cc [0-9]' "$cc" --version
  for option in $("$cc" --help | grep -oE -- '--[a-z-]+'); do
    grep -qF -- "${option//-/\\-}" "$prefix/share/man/man1/gridsplit-cc.1" || fail "the man page lacks $option"
  done
}

with_consumer() {
  cmake -S "$root/tests/builds/consumer" -B out -DCMAKE_PREFIX_PATH="$prefix" -DSAMPLES="$samples" \
    -DCMAKE_C_COMPILER=clang-22 >/dev/null
  cmake --build out >/dev/null
  expect_matches 'U gridsplit_cuLaunchKernel' nm out/with_runtime
  expect_stencil out/with_runtime
  expect_stencil out/with_runtime_static
  expect_static out/with_runtime_static
}

with_toolchain() {
  cmake -S "$root/tests/builds/driver_project" -B out --toolchain "$prefix/lib/cmake/gridsplit/toolchain.cmake" \
    -DSAMPLES="$samples" >/dev/null
  cmake --build out >/dev/null
  cp "$build/samples/stencil.ptx" out
  expect_stencil out/stencil
}

with_pkg_config() {
  local package
  cp "$build/samples/stencil.ptx" .
  for package in gridsplit gridsplit-static; do
    # pkg-config escapes spaces for a shell to read.
    PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs $package |
      xargs gcc -I"$cuda/include" "${stencil[@]}" -o $package -lm
    expect_stencil ./$package
  done
  expect_static gridsplit-static
}

# Nothing that the shared runtime catches may get past the static one.
with_static() {
  local project=$root/tests/builds/project/src cublas=$build/tests/libcublas-standin.so
  ! nm -g --defined-only "$prefix/lib/libgridsplit.a" | grep -vE ' (gridsplit_|_*cu)|^$|:$' || fail "those are exported"
  "$cc" --emulator -DFACTOR=3 -Xcompiler -fPIC -c "$project/scale.cu" "$project/main.c"
  "$cc" --static-runtime main.o scale.o -o program
  expect_static program
  expect_pass ./program
  expect_report "split_launches == launches == 2"

  if [[ -f $cublas ]]; then
    # The stand-in opens the build tree's emulator.
    "$build/bin/gridsplit-cc" --static-runtime --emulator "$root/tests/cases/library_saxpy.cu" "$cublas" \
      -Xlinker "-rpath,${cublas%/*}" -o saxpy
    expect_pass ./saxpy
    expect_report "split_launches == launches > 0"
  fi

  "$cc" -shared scale.o -o plugin.so
  "$cc" --static-runtime main.o "$root/tests/builds/open_plugin.c" -o opens_plugin
  expect_refusal "a library needs the shared one" ./opens_plugin
  gcc -shared -fPIC -I"$cuda/include" "$root/tests/builds/early_library.c" -o early.so
  "$cc" --static-runtime main.o scale.o -Xlinker --no-as-needed ./early.so -o early
  expect_refusal "a library calls CUDA as it is loaded" ./early
  g++ main.o scale.o -Wl,--whole-archive "$prefix/lib/libgridsplit.a" -Wl,--no-whole-archive -o no_flags
  expect_refusal "pkg-config gridsplit-static" ./no_flags
  g++ -static main.o scale.o -Wl,-u,gridsplit_static_runtime "$prefix/lib/libgridsplit.a" -o all_static 2>/dev/null
  expect_refusal "without -static" ./all_static
  expect_refusal "not for -shared" "$cc" --static-runtime -shared scale.o
  expect_refusal "cannot open the CUDA driver" "$cc" -static main.o scale.o
}

with_static_on_gpu() {
  require_gpu
  "$cc" --static-runtime "$samples/heat/heat.cu" -o heat
  [[ ! -f $cuda/include/cublas_v2.h ]] || "$cc" --static-runtime "$root/tests/cases/library_saxpy.cu" -lcublas -o saxpy
  rm -r "$prefix"
  for program in ./heat ./saxpy; do
    [[ -f $program ]] || continue
    GRIDSPLIT_DEVICES=slices:4x16 expect_pass "$program"
    expect_report "split_launches == launches > 0"
  done
}

with_other_tools() {
  local tool
  mkdir llvm
  for tool in llvm-config clang opt llc; do
    printf '#!/bin/sh\necho 19.1.7\n' >llvm/$tool && chmod +x llvm/$tool
  done
  expect_refusal "gridsplit needs LLVM 22" cmake -S "$root" -B out -DLLVM_CONFIG="$scratch/llvm/llvm-config"
  GRIDSPLIT_CC_LLVM=llvm expect_refusal "needs LLVM 22, but 'llvm' has LLVM 19.1.7" "$cc" "$samples/heat/heat.cu"
  mkdir -p usr/bin usr/lib/clang/22 && ln -s "$PWD"/llvm/* usr/bin
  GRIDSPLIT_CC_LLVM=usr/bin expect_refusal "has LLVM 19.1.7" "$cc" "$samples/heat/heat.cu"
  GRIDSPLIT_CC_LLVM=none expect_refusal "there is no 'none/clang'" "$cc" "$samples/heat/heat.cu"
  # To the plugin, this looks like a tool that has an LLVM of its own.
  echo 'void LLVMContextCreate(void) {}' | gcc -shared -x c - -Wl,--default-symver -o other.so
  expect_refusal "the plugin is for LLVM 22" env LD_PRELOAD=./other.so opt-22 -disable-output /dev/null \
    -load-pass-plugin "$prefix/lib/gridsplit/gridsplit-llvm22.so"

  export XDG_DATA_HOME=$scratch
  GRIDSPLIT_CUDA_SEARCH='' expect_refusal "--fetch-cuda" "$cc" "$samples/heat/heat.cu"
  GRIDSPLIT_CUDA_SEARCH='' expect_matches "None was found" "$cc" --version
  ln -s "$cuda" "my cuda"
  CUDA_HOME="$scratch/my cuda" expect_matches "/my cuda$" "$cc" --print-cuda
}

"with_$3"
