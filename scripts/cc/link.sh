# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The files of gridsplit-cc share their variables.
# The device link of separately compiled code, and the final link.

bitcode_section=.gridsplit_bitcode

# Sets `holders` to the objects and static libraries among the operands that have SECTION.
find_holders() {
  local operand folder folders=()
  holders=()
  for operand in "${operands[@]}"; do
    [[ $operand != -L* ]] || folders+=("${operand:2}")
  done
  for operand in "${operands[@]}"; do
    if [[ $operand == -l* ]]; then
      for folder in "${folders[@]}"; do
        [[ ! -f $folder/lib${operand:2}.so ]] || break
        if [[ -f $folder/lib${operand:2}.a ]]; then operand=$folder/lib${operand:2}.a && break; fi
      done
    fi
    if [[ $operand != -* && $operand != *.so?(.*) && $operand != */libcud@(art_static|adevrt).a && -f $operand ]] &&
      grep -qaF -- "$1" "$operand"; then
      holders+=("$operand")
    fi
  done
}

# Runs the holders together, so that their sections and symbols can be read in one go.
merge_holders() {
  run ld -r --allow-multiple-definition --whole-archive "${holders[@]}" -o "$scratch/merged.o"
}

# Prints the registration calls that the merged objects make and that nothing among them defines.
unlinked_registrations() {
  "$llvm/llvm-nm" --undefined-only --just-symbol-name "$scratch/merged.o" | sed -n '/^__cudaRegisterLinkedBinary/p'
}

# Each object calls one of these as it is loaded, with a function that registers its symbols.
print_registration_source() {
  local name
  cat <<'END'
__asm__(".section .gridsplit_bundle, \"a\"\n.balign 8\nbundle: .incbin \"payload\"\n.text");
extern const char bundle[] __attribute__((visibility("hidden")));
void **__cudaRegisterFatBinary(const void *wrapper), __cudaUnregisterFatBinary(void **handle);
static void **handle;
static void enrol(void (*register_symbols)(void **)) {
  static const struct { int magic, version; const void *image; } wrapper = {0x466243b1, 1, bundle};
  register_symbols(handle = handle ? handle : __cudaRegisterFatBinary(&wrapper));
}
__attribute__((destructor)) static void leave(void) { if (handle) __cudaUnregisterFatBinary(handle); }
END
  for name in "$@"; do
    echo "__attribute__((weak)) void $name(void (*register_symbols)(void **)) { enrol(register_symbols); }"
  done
}

link_architecture() {
  local arch=$1 undefined
  run "$llvm/llvm-link" "$scratch"/bitcode/*."$arch".bc -o "$scratch/$arch.linked.bc"
  run "$llvm/opt" -load-pass-plugin "$plugin" "-mcpu=sm_$arch" "-nvvm-reflect-add=__CUDA_PREC_SQRT=$precise_sqrt" \
    -passes='gridsplit-analyze,gridsplit-partition,default<O3>' "${remark_flags[@]/#-Rpass/-pass-remarks}" \
    "${optimiser_flags[@]}" -gridsplit-linked "$scratch/$arch.linked.bc" -o "$scratch/$arch.bc"
  make_bundle_entry "$arch"
  # ptxas would give such a variable storage of its own, in silence.
  $dry_run || undefined=$(sed -nE 's/^\.extern \.(global|const) .* ([^ [;]+)(\[.*)?;$/\2/p' "$scratch/$arch.ptx")
  [[ -z ${undefined:-} ]] || die "undefined reference to the device variable '${undefined%%$'\n'*}'"
}

# Links, analyses and partitions the bitcode in merged.o, into $scratch/payload.
bundle_bitcode() {
  local arch modules
  mkdir "$scratch/bitcode"
  "$llvm/llvm-objcopy" "--dump-section=$bitcode_section=$scratch/bitcode.tar" "$scratch/merged.o" /dev/null
  tar -C "$scratch/bitcode" -xif "$scratch/bitcode.tar"
  # A link that names no architecture, or other ones, takes what the objects have.
  for arch in "${architectures[@]}"; do
    compgen -G "$scratch/bitcode/*.$arch.bc" >/dev/null && continue
    architectures=() && binaries=()
    for modules in "$scratch"/bitcode/*.bc; do modules=${modules%.bc} && add_architecture "sm_${modules##*.}"; done
    break
  done
  for arch in "${architectures[@]}"; do start_job link_architecture "$arch"; done
  finish_jobs
  join_bundle
}

# Writes OBJECT, which is empty if nothing needs a device link.
link_device_code() {
  local object=$1 names=() parts=("$scratch/registration.o") gpu targets=()
  : >"$scratch/registration.c"
  find_holders "$bitcode_section"
  if ((${#holders[@]})) && ! $dry_run; then
    # An earlier device link, given as an operand, has bundles and no bitcode.
    find_holders .gridsplit_b
    merge_holders
    mapfile -t names < <(unlinked_registrations)
  fi
  if ((${#names[@]})); then
    bundle_bitcode
    print_registration_source "${names[@]}" >"$scratch/registration.c"
  fi
  # Relocatable code that nvcc compiled needs nvcc's own device link.
  find_holders __nv_relfatbin
  if ((${#holders[@]})) && merge_holders && [[ -n $(unlinked_registrations) ]]; then
    for gpu in "${architectures[@]}"; do targets+=(-gencode "arch=compute_$gpu,code=sm_$gpu"); done
    run "$cuda/bin/nvcc" -dlink -Xcompiler -fPIC "${targets[@]}" "${holders[@]}" -o "$scratch/nvcc.o"
    parts+=("$scratch/nvcc.o")
  fi
  run "$llvm/clang" -fPIC -I "$scratch" -c "$scratch/registration.c" -o "$scratch/registration.o"
  run ld -r "${parts[@]}" -o "$object"
}

link_program() {
  local operand inputs=() output=${given_output:-a.out}
  local runtime=(-Xlinker -rpath -Xlinker "$prefix/lib" -lgridsplit)
  [[ " ${link_flags[*]} " != *\ -static?(-pie)\ * ]] ||
    die "a -static program cannot open the CUDA driver; --static-runtime links in gridsplit alone"
  if $static_runtime; then
    [[ " ${link_flags[*]} " != *" -shared "* ]] || die "--static-runtime is for programs, not for -shared"
    # The run path is for the emulator.
    runtime=(-Xlinker -rpath -Xlinker "$support" "$static_flag" -l:libgridsplit.a)
  fi
  find_holders __cudaRegisterLinkedBinary
  if $links_device_code && ((${#holders[@]})); then
    link_device_code "$scratch/device-link.o"
    inputs+=("$scratch/device-link.o")
  fi
  for operand in "${operands[@]}"; do
    # The runtime answers to these libraries' names, and opens the driver itself.
    [[ $operand == -lcud@(a|art|art_static) ]] || inputs+=("$operand")
  done
  run "$host_compiler" "${host_flags[@]}" "${link_flags[@]}" -Wl,--start-group "${inputs[@]}" -Wl,--end-group \
    "-L$prefix/lib" "${runtime[@]}" "-L$cuda_libraries" "-L$cuda_libraries/stubs" \
    -Wl,--as-needed -lstdc++ -lm -o "$output"
  if $runs_program; then run "$(realpath "$output")"; fi
}

make_archive() {
  local operand objects=() output=${given_output:-a.a}
  for operand in "${operands[@]}"; do
    [[ $operand == -* ]] || objects+=("$operand")
  done
  run ar qcs "$scratch/archive.a" "${objects[@]}"
  run mv "$scratch/archive.a" "$output"
}
