# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The files of gridsplit-cc share their variables.
# Finds LLVM and CUDA. The prefix may have come from another machine, so toolchain.sh is a first guess.

llvm=${GRIDSPLIT_CC_LLVM:-$llvm}

# find_cuda [--fetch]
find_cuda() {
  cuda=$("$support/find-cuda" "$@" "$cuda") || exit
  cuda_libraries=$cuda/lib64
  [[ -d $cuda_libraries ]] || cuda_libraries=$cuda/lib
  cuda_version=$(grep -m1 '^#define CUDA_VERSION ' "$cuda/include/cuda.h")
  cuda_version=${cuda_version//[!0-9]/}
}

check_llvm() {
  local tool found remedy="On Debian, install clang-22 and llvm-22; or set GRIDSPLIT_CC_LLVM to LLVM 22's bin folder"
  for tool in clang opt llc; do
    [[ -x $llvm/$tool ]] || die "gridsplit needs LLVM 22, and there is no '$llvm/$tool'. $remedy"
  done
  # Starting clang would add to every compilation, and its own folder is named for its version.
  found=$(realpath "$llvm/clang")
  [[ ! -d ${found%/*}/../lib/clang/22 || $found != *22* ]] || return 0
  found=$("$llvm/clang" -dumpversion)
  [[ $found == 22.* ]] || die "gridsplit needs LLVM 22, but '$llvm' has LLVM $found. $remedy"
}
