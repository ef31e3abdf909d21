# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The files of gridsplit-cc share their variables.
# Objects: clang compiles .cu files, and the host compiler all others, as it does for nvcc.

# The tools write into a scratch folder, so they must be told what nvcc would name things.
name_dependency_file() {
  dependency_options=("${dependency_flags[@]}")
  [[ " ${dependency_flags[*]} " == *\ -M?(M)D\ * ]] || return 0
  [[ " ${dependency_flags[*]} " == *" -MF "* ]] || dependency_options+=(-MF "${1%.*}.d")
  [[ " ${dependency_flags[*]} " == *" -MT "* ]] || dependency_options+=(-MQ "$1")
}

# Prints PATH for a -D that ends up in an assembler string.
quote_path() {
  local path=${1//\\/\\\\\\\\}
  printf '"%s"' "${path//\"/\\\\\\\"}"
}

# Sets `clang_host_flags`. They were written for gcc: drop what only it knows, and what it alone
# would have been strict about.
set_clang_host_flags() {
  local flag
  # Programs that overflow an int by accident tend to work under gcc, and break under clang.
  clang_host_flags=(-fwrapv -Wno-unknown-warning-option -Wno-ignored-optimization-argument -Qunused-arguments)
  for flag in "${host_flags[@]}"; do
    case $flag in
    -Werror* | -pedantic-errors | -flto* | -f?(no-)fat-lto-objects | -fopt-info* | -fno-gnu-unique | -f?(no-)tree-* | --param*) ;;
    *) clang_host_flags+=("$flag") ;;
    esac
  done
  clang_host_flags+=("-DGRIDSPLIT_RUNTIME_PATH=$(quote_path "$prefix/lib/libgridsplit.so.0")")
  if $openmp; then clang_host_flags+=("-DGRIDSPLIT_OPENMP_PATH=$(quote_path "$libomp")"); fi
}

# Separate compilation leaves the analysis to the device link, which sees all callees. Until then
# an object carries plain bitcode, in a tar file so that many of them can be run together.
compile_for_device_link() {
  local bitcode=$packed/$unit_id.$2.bc
  compile_device_code "$1" "$2" "$bitcode" -w -Xclang -disable-llvm-passes
  run "$llvm/opt" -load-pass-plugin "$plugin" -passes=gridsplit-statics "$bitcode" -o "$bitcode"
}

compile_for_bundle() {
  partition_source "$1" "$2" -w
  make_bundle_entry "$2"
}

compile_host_side() {
  run "$llvm/clang" "${cuda_flags[@]}" --cuda-host-only "--cuda-gpu-arch=sm_${architectures[0]}" \
    "${clang_host_flags[@]}" "${dependency_options[@]}" "-fpass-plugin=$plugin" -fno-addrsig \
    -Xclang -fcuda-include-gpubinary -Xclang "$scratch/placeholder" -c "$1" -o "$scratch/host.o"
}

# The host's side is compiled beside the device's, round a placeholder that is then replaced.
compile_cuda() {
  local source=$1 object=$2 arch packed section=.nv_fatbin
  set_cuda_flags "$source"
  set_clang_host_flags
  packed=$(mktemp -d -p "$scratch")
  echo "device code" >"$scratch/placeholder"
  start_job compile_host_side "$source"
  for arch in "${architectures[@]}"; do
    if $relocatable; then start_job compile_for_device_link "$source" "$arch"; else start_job compile_for_bundle "$source" "$arch"; fi
  done
  finish_jobs
  if $relocatable; then
    section=__nv_relfatbin
    run tar -C "$packed" -b 1 --mtime=@0 --owner=0 --group=0 --sort=name -cf "$scratch/payload" .
  else
    join_bundle
  fi
  # A file with no kernels and no variables registers nothing, and has no such section.
  if $dry_run || "$llvm/llvm-readelf" -SW "$scratch/host.o" | grep -F " $section " >/dev/null; then
    run objcopy --update-section "$section=$scratch/payload" "$scratch/host.o"
  fi
  # NVIDIA's tools must not take the payload for one of theirs. gcc's TSan watches the plain calls alone.
  run objcopy --rename-section "__nv_relfatbin=$bitcode_section" --rename-section .nv_fatbin=.gridsplit_bundle \
    --rename-section .nvFatBinSegment=.gridsplit_wrapper --redefine-sym __tsan_memcpy=memcpy \
    --redefine-sym __tsan_memmove=memmove --redefine-sym __tsan_memset=memset "$scratch/host.o" "$object"
}

# compile_plain SOURCE FLAGS...
compile_plain() {
  local source=$1 language options=()
  language=$(language_of "$source")
  [[ $language != cl ]] || die "'$source' holds OpenCL kernels: compile it with -ptx"
  # A C++ standard says nothing about C files, and the reverse.
  [[ ${standard[*]} == *++* ]] && [[ $language == c ]] || options=("${standard[@]}")
  run "$host_compiler" -x "$language" "${options[@]}" "${common_flags[@]}" -isystem "$cuda/include" \
    -isystem "$cuda/include/cccl" -idirafter "$prefix/include" -D__NVCC__ -DcudaThreadSynchronize=cudaDeviceSynchronize \
    -DcudaThreadExit=cudaDeviceReset "${host_flags[@]}" "${@:2}" "$source"
}

compile_object() {
  local source=$1 object=$2
  name_dependency_file "$([[ $goal == object ]] && echo "$object" || echo "${given_output:-a.out}")"
  if [[ $(language_of "$source") == cuda ]]; then
    with_plain_launches compile_cuda "$source" "$object"
  else
    compile_plain "$source" "${dependency_options[@]}" -c -o "$object"
  fi
}

# For -E, -M and -MM, which are the goal's name.
preprocess() {
  local source=$1 options=("$goal" "${dependency_flags[@]}" ${given_output:+-o "$given_output"})
  if [[ $(language_of "$source") == cuda ]]; then
    set_cuda_flags "$source"
    set_clang_host_flags
    run "$llvm/clang" "${cuda_flags[@]}" --cuda-host-only "${clang_host_flags[@]}" "${options[@]}" "$source"
  else
    compile_plain "$source" "${options[@]}"
  fi
}

# For -cuda. Builds ask for this file beside their objects; clang has no such form of a program.
write_translation() {
  echo '#error "gridsplit-cc cannot turn CUDA into plain C++; compile the .cu file with -c"' >"$1"
}
