# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The files of gridsplit-cc share their variables.
# Device code: source to bitcode, bitcode to PTX, and PTX to what an object carries.

# Sets `cuda_flags` to what makes clang read SOURCE as nvcc does, for host and device alike.
set_cuda_flags() {
  local source=$1 list
  list=$(printf '%s\n' "${architectures[@]//[af]/}" | sort -nu | sed 's/$/0/' | paste -sd,)
  cuda_flags=(-x cuda "--cuda-path=$cuda" -Wno-unknown-cuda-version "${standard[@]}"
    "-cuid=$(realpath "$source" | cat - "$source" <(echo "${common_flags[*]}") | md5sum | cut -c1-16)"
    "${common_flags[@]}" -isystem "$cuda/include/cccl" -I "$support/include" -include gridsplit_nvcc.h
    "-DGRIDSPLIT_CUDA_VERSION=$cuda_version" -U__CUDA_ARCH_LIST__ "-D__CUDA_ARCH_LIST__=$list"
    -fno-strict-return -Wno-register -Wno-c++11-narrowing -Wno-reserved-user-defined-literal
    -Wno-non-pod-varargs -Wno-invalid-constexpr -Wno-missing-template-arg-list-after-template-kw
    "${rewritten_files[@]}")
  if $relocatable; then cuda_flags+=(-fgpu-rdc --no-offload-new-driver -D__CUDACC_RDC__); fi
}

# clang cannot parse braces in <<<grid, {32, 32, 1}>>>, so it reads a copy that says dim3{32, 32, 1}.
rewritten_files=()
rewrite_braced_launches() {
  local file copy
  for file in "$@"; do
    copy=$scratch/rewritten-${#rewritten_files[@]}
    if [[ ${rewritten_files[*]} != *"$file;"* ]] && grep -qsPz '<<<(?:(?!>>>)[^;])*?(?<=[<,])\s*\{' "$file"; then
      sed -zE ':again; s/(<<<(([^;>]|>[^;>])*,)?[[:space:]]*)\{/\1dim3{/; t again' "$file" >"$copy"
      rewritten_files+=(-Xclang -remap-file -Xclang "$file;$copy")
    fi
  done
}

# compile_device_code SOURCE ARCH BITCODE [FLAGS...]
compile_device_code() {
  local source=$1 arch=$2 bitcode=$3 language
  shift 3
  if [[ $(language_of "$source") == cl ]]; then
    language=(-x cl -cl-std=CL1.2 -target nvptx64--nvidiacl "-march=sm_$arch" "--cuda-path=$cuda"
      -Wno-unknown-cuda-version "${common_flags[@]}" -Xclang -mlink-builtin-bitcode -Xclang "$libclc"
      -Xclang -mlink-builtin-bitcode -Xclang "$cuda/nvvm/libdevice/libdevice.10.bc")
  else
    set_cuda_flags "$source"
    language=("${cuda_flags[@]}" --cuda-device-only "--cuda-gpu-arch=sm_$arch" -fno-strict-aliasing
      -mllvm "-nvvm-reflect-add=__CUDA_PREC_SQRT=$precise_sqrt")
    if $openmp; then language+=(-D_OPENMP=201511); fi
  fi
  # Asking for any remark makes clang keep source lines. As with nvcc, device code is always optimised.
  run "$llvm/clang" "${language[@]}" "${device_flags[@]}" -O3 -Rpass-missed=source-lines \
    -fno-discard-value-names "$@" -emit-llvm -c "$source" -o "$bitcode"
}

# The same, with another try if the errors were in headers that have braced launches.
compile_device_code_leniently() {
  local status=0 before=${#rewritten_files[@]} files
  compile_device_code "$@" 2>"$scratch/messages" || status=$?
  if ((status)); then
    mapfile -t files < <(sed -nE 's/:[0-9]+:[0-9]+: error: expected expression$//p' "$scratch/messages" | sort -u)
    rewrite_braced_launches "${files[@]}"
    if ((${#rewritten_files[@]} > before)); then
      compile_device_code_leniently "$@"
      return
    fi
  fi
  cat "$scratch/messages" >&2
  return $status
}

# Prints BITCODE's CPU code as PTX comments.
print_emulator_code() {
  run "$llvm/opt" -load-pass-plugin "$plugin" -passes=gridsplit-emulate "$1" -o "$scratch/cpu.bc"
  run "$llvm/clang" -O1 -fPIC -shared -nostartfiles --rtlib=compiler-rt -s -Wl,-z,noseparate-code \
    "$scratch/cpu.bc" -lm -o "$scratch/cpu.so"
  base64 -w 120 "$scratch/cpu.so" | sed 's|^|// gridsplit-emulator: |'
}

# make_ptx ARCH: from $scratch/ARCH.bc, which is partitioned and optimised, to $scratch/ARCH.ptx.
make_ptx() {
  local arch=$1 isa=88 contract=fast
  [[ $arch != 110* ]] || isa=90
  [[ ${device_flags[*]} != *contract=off* ]] || contract=off
  run "$llvm/llc" -O3 "-mcpu=sm_$arch" "-mattr=+ptx$isa" "-fp-contract=$contract" "${llc_flags[@]}" \
    "$scratch/$arch.bc" -o "$scratch/$arch.ptx"
  [[ $arch == "${architectures[0]}" ]] && ! $dry_run || return 0
  if $emulator; then print_emulator_code "$scratch/$arch.bc" >>"$scratch/$arch.ptx"; fi
  if $explain; then "$prefix/bin/gridsplit-db" explain "$scratch/$arch.ptx"; fi
}

# Sets `images` to fatbinary's options for ARCH: its PTX, which newer GPUs compile, and its binaries.
assemble() {
  local arch=$1 gpu
  $dry_run || sed '\|^// gridsplit-|d' "$scratch/$arch.ptx" >"$scratch/$arch.bare.ptx"
  images=("--image3=kind=ptx,sm=$arch,file=$scratch/$arch.bare.ptx")
  for gpu in ${binaries[$arch]}; do
    run "$cuda/bin/ptxas" "-arch=sm_$gpu" "${ptxas_flags[@]}" "$scratch/$arch.bare.ptx" -o "$scratch/$gpu.cubin"
    images+=("--image3=kind=elf,sm=$gpu,file=$scratch/$gpu.cubin")
  done
}

# Prints the bundle that runtime/api/images.h describes, from each architecture's bitcode.
print_bundle() {
  local arch images
  for arch in "${architectures[@]}"; do
    make_ptx "$arch" >&3
    assemble "$arch"
    run "$cuda/bin/fatbinary" -64 "--create=$scratch/fatbin" "${images[@]}"
    ! $dry_run || continue
    { grep '^// gridsplit-' "$scratch/$arch.ptx" && printf '\0'; } >"$scratch/notes"
    echo "// gridsplit-image: ${arch//[af]/} $(stat -c %s "$scratch/notes" "$scratch/fatbin" | paste -sd ' ')"
    cat "$scratch/notes" "$scratch/fatbin"
  done
  echo "// gridsplit-image: 0 0 0"
}

# Analyses, partitions and optimises SOURCE into $scratch/ARCH.bc for each architecture.
# Only the first one speaks, with FLAGS: the others would repeat it.
partition_source() {
  local source=$1 arch flags=("${@:2}" "${remark_flags[@]}")
  for arch in "${architectures[@]}"; do
    compile_device_code_leniently "$source" "$arch" "$scratch/$arch.bc" "-fpass-plugin=$plugin" "${flags[@]}"
    flags=(-w)
  done
}

# For -ptx, -cubin and -fatbin.
compile_kernels() {
  local source=$1 output=$2 arch=${architectures[0]} images all=()
  [[ $(language_of "$source") == @(cuda|cl) ]] || die "-$goal takes a .cl or a .cu file, not '$source'"
  [[ $goal == fatbin ]] || architectures=("$arch")
  relocatable=false
  rewrite_braced_launches "$source"
  name_dependency_file "$output"
  partition_source "$source" -Rpass-missed=gridsplit "${dependency_options[@]}"
  for arch in "${architectures[@]}"; do
    make_ptx "$arch"
    [[ $goal != cubin ]] || binaries[$arch]=${binaries[$arch]:-$arch}
    if [[ $goal != ptx ]]; then assemble "$arch"; all+=("${images[@]}"); fi
  done
  case $goal in
  ptx) run "$prefix/bin/gridsplit-db" seal "$scratch/$arch.ptx" && result=$scratch/$arch.ptx ;;
  cubin) result=${all[1]##*file=} ;;
  fatbin) run "$cuda/bin/fatbinary" -64 "--create=$scratch/fatbin" "${all[@]}" && result=$scratch/fatbin ;;
  esac
  if [[ $output == - ]]; then cat "$result"; elif ! $dry_run; then cat "$result" >"$output"; fi
}
