# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The files of gridsplit-cc share their variables.
# Device code: source to bitcode, bitcode to PTX, and PTX to what an object carries.

# Unrolling as nvcc does it, and what passes/tuning.cpp needs. docs/opt-pipeline.md explains each.
mapfile -t optimiser_flags <"$support/optimiser.flags"

# Sets `cuda_flags` to what makes clang read SOURCE as nvcc does, for host and device alike.
set_cuda_flags() {
  local source=$1 list
  unit_id=$(realpath "$source" | cat - "$source" <(echo "${common_flags[*]}") | md5sum | cut -c1-16)
  list=$(printf '%s\n' "${architectures[@]//[af]/}" | sort -nu | sed 's/$/0/' | paste -sd,)
  cuda_flags=(-x cuda "--cuda-path=$cuda" -Wno-unknown-cuda-version "${standard[@]}"
    "-cuid=$unit_id" "${common_flags[@]}" -isystem "$cuda/include/cccl" -I "$support/include" -include gridsplit_nvcc.h
    -idirafter "$prefix/include"
    "-DGRIDSPLIT_CUDA_VERSION=$cuda_version" -U__CUDA_ARCH_LIST__ "-D__CUDA_ARCH_LIST__=$list"
    -fno-strict-return -Wno-register -Wno-c++11-narrowing -Wno-reserved-user-defined-literal
    -Wno-non-pod-varargs -Wno-invalid-constexpr -Wno-missing-template-arg-list-after-template-kw
    "${rewritten_files[@]}")
  if $relocatable; then cuda_flags+=(-fgpu-rdc --no-offload-new-driver -D__CUDACC_RDC__); fi
}

# nvcc takes << <grid, {32, 32, 1}>> >, and clang does not. So it reads a copy that has the same lines
# and strings, but says <<<grid, dim3{32, 32, 1}>>>.
rewrite_launches() {
  local file copy
  for file in "$@"; do
    copy=$scratch/rewritten-${#rewritten_files[@]}
    [[ -f $file && ${rewritten_files[*]} != *"$file;"* ]] || continue
    perl -0777 -pe 's/(?:"(?:\\.|[^"\\\n])*"|operator\s*<<)(*SKIP)(*FAIL)|<\h*<\h*<([^;]*?)>\h*>\h*>(?=\s*\()/
      "<<<" . $1 =~ s{(^\s*|,\s*)\{}{$1dim3\{}gr . ">>>"/gex' <"$file" >"$copy"
    cmp -s "$file" "$copy" || rewritten_files+=(-Xclang -remap-file -Xclang "$file;$copy")
  done
}

# The oldest PTX that has all of ARCH's instructions.
ptx_feature() { [[ $1 == 110* ]] && echo +ptx90 || echo +ptx88; }

# compile_device_code SOURCE ARCH BITCODE [FLAGS...]
compile_device_code() {
  local source=$1 arch=$2 bitcode=$3 language flag
  shift 3
  if [[ $(language_of "$source") == cl ]]; then
    language=(-x cl -cl-std=CL1.2 -target nvptx64--nvidiacl "-march=sm_$arch" "--cuda-path=$cuda"
      -Wno-unknown-cuda-version "${common_flags[@]}" -Xclang -mlink-builtin-bitcode -Xclang "$libclc"
      -Xclang -mlink-builtin-bitcode -Xclang "$cuda/nvvm/libdevice/libdevice.10.bc")
  else
    language=("${cuda_flags[@]}" --cuda-device-only "--cuda-gpu-arch=sm_$arch" "--cuda-feature=$(ptx_feature "$arch")"
      -fno-strict-aliasing
      -mllvm "-nvvm-reflect-add=__CUDA_PREC_SQRT=$precise_sqrt")
    if $openmp; then language+=(-D_OPENMP=201511); fi
  fi
  for flag in "${optimiser_flags[@]}"; do language+=(-mllvm "$flag"); done
  # Asking for any remark makes clang keep source lines. As with nvcc, device code is always optimised.
  run "$llvm/clang" "${language[@]}" "${device_flags[@]}" -O3 -Rpass-missed=source-lines \
    -fno-discard-value-names "$@" -emit-llvm -c "$source" -o "$bitcode"
}

# Runs a compilation in a subshell, and again if its errors were in files whose launches need rewriting.
with_plain_launches() {
  local source=$2 before=-1 files status
  rewritten_files=()
  rewrite_launches "$source"
  while ((${#rewritten_files[@]} > before)); do
    before=${#rewritten_files[@]} status=0
    # In the background, since a subshell whose status is tested would carry on after errors.
    ("$@") 2>"$scratch/messages" &
    wait $! || status=$?
    ((status)) || break
    mapfile -t files < <(sed -nE 's/:[0-9]+:[0-9]+: error: expected expression$//p' "$scratch/messages" | sort -u)
    rewrite_launches "${files[@]}"
  done
  cat "$scratch/messages" >&2
  return $status
}

# Prints BITCODE's CPU code as PTX comments.
print_emulator_code() {
  run "$llvm/opt" -load-pass-plugin "$plugin" -passes=gridsplit-emulate "$1" -o "$1.cpu.bc"
  run "$llvm/clang" -O1 -fPIC -shared -nostartfiles --rtlib=compiler-rt -s -Wl,-z,noseparate-code \
    "$1.cpu.bc" -lm -o "$1.cpu.so"
  base64 -w 120 "$1.cpu.so" | sed 's|^|// gridsplit-emulator: |'
}

# make_ptx ARCH: from $scratch/ARCH.bc, which is partitioned and optimised, to $scratch/ARCH.ptx.
make_ptx() {
  local arch=$1 contract=fast
  [[ ${device_flags[*]} != *contract=off* ]] || contract=off
  run "$llvm/llc" -O3 "-mcpu=sm_$arch" "-mattr=$(ptx_feature "$arch")" "-fp-contract=$contract" "${llc_flags[@]}" \
    "$scratch/$arch.bc" -o "$scratch/$arch.ptx"
  ! $dry_run || return 0
  if $emulator; then print_emulator_code "$scratch/$arch.bc" >>"$scratch/$arch.ptx"; fi
  if $explain && [[ $arch == "${architectures[0]}" ]]; then "$prefix/bin/gridsplit-db" explain "$scratch/$arch.ptx"; fi
}

assemble() {
  local arch=$1 gpu flags=("${ptxas_flags[@]}")
  # A kernel and its partitioned copies are compiled side by side, to the same machine code.
  [[ ${flags[*]} == *split-compile* ]] || flags+=(--split-compile=4)
  $dry_run || sed '\|^// gridsplit-|d' "$scratch/$arch.ptx" >"$scratch/$arch.bare.ptx"
  for gpu in ${binaries[$arch]}; do
    run "$cuda/bin/ptxas" "-arch=sm_$gpu" "${flags[@]}" "$scratch/$arch.bare.ptx" -o "$scratch/$arch.$gpu.cubin"
  done
}

# Sets `images` to fatbinary's options for ARCH: its PTX, which newer GPUs compile, and its binaries.
list_images() {
  local arch=$1 gpu
  images=("--image3=kind=ptx,sm=$arch,file=$scratch/$arch.bare.ptx")
  for gpu in ${binaries[$arch]}; do images+=("--image3=kind=elf,sm=$gpu,file=$scratch/$arch.$gpu.cubin"); done
}

# Writes $scratch/ARCH.entry, which runtime/api/images.h describes, from $scratch/ARCH.bc.
make_bundle_entry() {
  local arch=$1 images base=$scratch/$1
  make_ptx "$arch"
  assemble "$arch"
  list_images "$arch"
  run "$cuda/bin/fatbinary" -64 "--create=$base.fatbin" "${images[@]}"
  ! $dry_run || return 0
  { grep '^// gridsplit-' "$base.ptx" && printf '\0'; } >"$base.notes"
  echo "// gridsplit-image: ${arch//[af]/} $(stat -c %s "$base.notes" "$base.fatbin" | paste -sd ' ')" >"$base.entry"
  cat "$base.notes" "$base.fatbin" >>"$base.entry"
}

join_bundle() {
  local entries=("${architectures[@]/#/$scratch/}")
  $dry_run || { cat "${entries[@]/%/.entry}" && echo "// gridsplit-image: 0 0 0"; } >"$scratch/payload"
}

# partition_source SOURCE ARCH FLAGS...: analyses, partitions and optimises into $scratch/ARCH.bc.
# Only the first architecture speaks, with FLAGS: the others would repeat it.
partition_source() {
  local flags=(-w)
  [[ $2 != "${architectures[0]}" ]] || flags=("${@:3}" "${remark_flags[@]}")
  flags+=("-fpass-plugin=$plugin")
  if ! $splits && [[ $goal == ptx ]]; then flags+=(-mllvm -gridsplit-tune-only); fi
  $exports_functions || flags+=(-mllvm -gridsplit-linked)
  compile_device_code "$1" "$2" "$scratch/$2.bc" "${flags[@]}"
}

compile_kernels_for() {
  partition_source "$1" "$2" -Rpass-missed=gridsplit "${dependency_options[@]}"
  make_ptx "$2"
  if [[ $goal != ptx ]]; then assemble "$2"; fi
}

# For -ptx, -cubin and -fatbin.
compile_kernels() {
  local source=$1 output=$2 arch=${architectures[0]} images all=()
  [[ $(language_of "$source") == @(cuda|cl) ]] || die "-$goal takes a .cl or a .cu file, not '$source'"
  [[ $goal == fatbin ]] || architectures=("$arch")
  exports_functions=$relocatable relocatable=false
  set_cuda_flags "$source"
  name_dependency_file "$output"
  [[ $goal != cubin ]] || : "${binaries[$arch]:=$arch}"
  for arch in "${architectures[@]}"; do start_job compile_kernels_for "$source" "$arch"; done
  finish_jobs
  for arch in "${architectures[@]}"; do list_images "$arch"; all+=("${images[@]}"); done
  case $goal in
  ptx) run "$prefix/bin/gridsplit-db" seal "$scratch/$arch.ptx" && result=$scratch/$arch.ptx ;;
  cubin) result=${all[1]##*file=} ;;
  fatbin) run "$cuda/bin/fatbinary" -64 "--create=$scratch/fatbin" "${all[@]}" && result=$scratch/fatbin ;;
  esac
  if [[ $output == - ]]; then cat "$result"; elif ! $dry_run; then cat "$result" >"$output"; fi
}
