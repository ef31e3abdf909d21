# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The files of gridsplit-cc share their variables.
# nvcc's command line, sorted into what each tool needs.

goal=program given_output='' output_folder='' forced_language='' host_compiler=g++
emulator=false explain=false splits=true relocatable=false openmp=false verbose=false dry_run=false
forwards_unknown=false links_device_code=true runs_program=false exports_functions=false precise_sqrt=1
static_runtime=false arch='' code='' options_depth=0
architectures=()    # Numbers such as 80 or 90a.
declare -A binaries # Of each architecture, the GPUs to assemble it for.
sources=()
operands=()         # Sources, objects and libraries, in their order.
common_flags=()     # For host and device, and for every language.
standard=()
host_flags=()
dependency_flags=()
device_flags=()
remark_flags=()
llc_flags=()
ptxas_flags=()
link_flags=()

usage() {
  cat <<'END'
usage: gridsplit-cc [nvcc's options] FILES...       CUDA C++, C and C++, objects and libraries
       gridsplit-cc -ptx KERNELS.cl|KERNELS.cu      partitioned PTX for a driver-API host
       gridsplit-cc --doctor                        check the tools, driver, devices and peer links
Builds a single-GPU CUDA program so that it runs on several GPUs.

options of its own:
  --emulator                 also carry CPU code, so that GRIDSPLIT_DEVICES=emu:4 can run the kernels
  --explain                  print each kernel's footprints and verdict
  --whole                    with -ptx: no summaries and no partitioned code
  -Rpass-missed=gridsplit    say at which line each kernel is refused
  --static-runtime           link the runtime into the program
  --fetch-cuda               download a CUDA 13 toolkit for this user, unless there is one
  --print-cuda               print the folder of the toolkit in use
  --help, --version

GRIDSPLIT_CC_FLAGS holds options to add to every call. `man gridsplit-cc` has the other variables.
END
}

# CMake reads the second half to learn which nvcc's options it may use.
print_version() {
  echo "gridsplit-cc $version, for LLVM 22, which takes the place of:"
  (find_cuda 2>/dev/null && "$cuda/bin/nvcc" --version) || echo "a CUDA 13 toolkit's compiler. None was found: see --doctor."
}

# As `nvcc -v` does, since build systems read it.
describe_toolkit() {
  cat <<END
#\$ TOP=$cuda
#\$ NVVMIR_LIBRARY_DIR=$cuda/nvvm/libdevice
#\$ PATH=$PATH
#\$ INCLUDES="-I$cuda/include"
#\$ SYSTEM_INCLUDES="-isystem" "$cuda/include/cccl"
#\$ LIBRARIES="-L$cuda_libraries/stubs" "-L$cuda_libraries"
#\$ device code: -arch compute_${architectures[0]}
#\$ $host_compiler "-L$cuda_libraries/stubs" "-L$cuda_libraries" -lcudadevrt -lcudart_static -lrt -lpthread -ldl
END
}

language_of() {
  case $1 in
  -* | *.o | *.obj | *.a | *.so | *.so.*) ;;
  *) case ${forced_language:-${1##*.}} in
    cu | CU) echo cuda ;;
    cl | CL) echo cl ;;
    c) echo c ;;
    c++ | cc | cpp | cxx | C | CPP) echo c++ ;;
    esac ;;
  esac
}

# Sets `items` to the parts of a list, which commas or the characters of $2 separate.
split_list() {
  local IFS=,${2:-}
  # shellcheck disable=SC2162 # A backslash keeps a comma in an item, as it does for nvcc.
  read -a items <<<"${1//\"/}"
}

# add_architecture compute_NN|sm_NN [sm_NN...]. CUDA 13 has nothing older than 75.
add_architecture() {
  local name number numbers=()
  for name in "$@"; do
    [[ $name =~ ^(sm|compute|lto)_([0-9]+)([af]?)$ ]] || die "unknown GPU architecture '$name'"
    number=$((BASH_REMATCH[2] < 75 ? 75 : BASH_REMATCH[2]))${BASH_REMATCH[3]}
    numbers+=("$number")
    if [[ ! -v binaries[${numbers[0]}] ]]; then architectures+=("$number") && binaries[$number]=''; fi
    if [[ $name == sm_* && " ${binaries[${numbers[0]}]} " != *" $number "* ]]; then
      binaries[${numbers[0]}]+=" $number"
    fi
  done
}

choose_architectures() {
  local name found items
  case $arch in
  '') ((${#architectures[@]})) || add_architecture sm_75 ;;
  all | all-major) for name in 75 80 90 100 120; do add_architecture "sm_$name"; done ;;
  native)
    found=$("$cuda/bin/__nvcc_device_query" 2>/dev/null) || found=75
    add_architecture "sm_${found%%[!0-9]*}"
    ;;
  *) split_list "$code" && add_architecture "$arch" "${items[@]}" ;;
  esac
}

add_host_flag() {
  case $1 in
  -[DUI]?* | -fsigned-char | -funsigned-char) common_flags+=("$1") ;;
  -std=*) standard=("$1") ;;
  -fopenmp) openmp=true && host_flags+=("$1") ;;
  -l?* | -L?* | -Wl,*) operands+=("$1") ;;
  -shared | -rdynamic | -static* | -pie | -no-pie) link_flags+=("$1") ;;
  '') ;;
  *) host_flags+=("$1") ;;
  esac
}

is_true() {
  [[ $2 == true || $2 == false ]] || die "-$1 takes true or false, not '$2'"
  [[ $2 == true ]]
}

# take_value NAME VALUE, for the options whose value may be the next word. Gives 9 for any other.
take_value() {
  local item items=()
  case $1 in
  o | output-file) given_output=$2 ;;
  odir | output-directory) output_folder=$2/ ;;
  x) forced_language=$2 ;;
  I | include-path) split_list "$2" && common_flags+=("${items[@]/#/-I}") ;;
  isystem | system-include) common_flags+=(-isystem "$2") ;;
  include | pre-include) common_flags+=(-include "$2") ;;
  D | define-macro) common_flags+=("-D${2//\\,/,}") ;;
  U | undefine-macro) common_flags+=("-U$2") ;;
  L | library-path) split_list "$2" && operands+=("${items[@]/#/-L}") ;;
  l | library) split_list "$2" && operands+=("${items[@]/#/-l}") ;;
  O | optimize) host_flags+=("-O$2") ;;
  std) standard=("-std=$2") ;;
  MF | dependency-output) dependency_flags+=(-MF "$2") ;;
  MT | dependency-target-name) dependency_flags+=(-MT "$2") ;;
  ccbin | compiler-bindir) host_compiler=$2 ;;
  arch | gpu-architecture) arch=$2 ;;
  code | gpu-code) code=${2//[][]/} ;;
  gencode | generate-code) split_list "${2//@(arch=|code=|[][\\])/}" && add_architecture "${items[@]}" ;;
  Xcompiler | compiler-options) split_list "$2" ' ' && for item in "${items[@]}"; do add_host_flag "$item"; done ;;
  Xlinker | linker-options) split_list "$2" && operands+=("${items[@]/#/-Wl,}") ;;
  Xptxas | ptxas-options) split_list "$2" ' ' && ptxas_flags+=("${items[@]}") ;;
  maxrregcount) [[ $2 == 0 ]] || ptxas_flags+=("--maxrregcount=$2") ;;
  rdc | relocatable-device-code) if is_true "$@"; then relocatable=true; else relocatable=false; fi ;;
  default-stream) [[ $2 != per-thread ]] || common_flags+=(-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1) ;;
  ftz) ! is_true "$@" || device_flags+=(-fgpu-flush-denormals-to-zero) ;;
  prec-div) is_true "$@" || llc_flags+=(-nvptx-prec-divf32=1) ;;
  prec-sqrt) is_true "$@" || precise_sqrt=0 ;;
  fmad) is_true "$@" || { device_flags+=(-ffp-contract=off) && ptxas_flags+=(--fmad=false); } ;;
  optf | options-file) read_options_file "$2" ;;
  m | machine) [[ $2 == 64 ]] || die "only 64-bit code is supported" ;;
  # These tune nvcc's own steps and messages.
  t | threads | cudart | cudadevrt | Werror | diag-* | keep-dir | Xcudafe | Xnvlink | Xfatbin | Xarchive | dopt | \
    split-compile | compress-mode | static-global-template-stub | device-entity-has-hidden-visibility) ;;
  *) return 9 ;;
  esac
}

# take_switch NAME, for the options that have no value. Fails for any other.
take_switch() {
  case $1 in
  h | help) usage && exit ;;
  V | version) print_version && exit ;;
  doctor) goal=doctor ;;
  print-cuda) find_cuda && echo "$cuda" && exit ;;
  fetch-cuda) find_cuda --fetch && echo "$cuda" && exit ;;
  static-runtime) static_runtime=true ;;
  list-gpu-* | code-ls | arch-ls) find_cuda && exec "$cuda/bin/nvcc" "-$([[ $1 == list* ]] && echo -)$1" ;;
  emulator) emulator=true ;;
  explain) explain=true ;;
  whole) splits=false ;;
  c | compile | dw | device-w) goal=object ;;
  dc | device-c) goal=object relocatable=true ;;
  dlink | device-link) goal=device-link ;;
  nodlink | no-device-link) links_device_code=false ;;
  ptx | cubin | fatbin) goal=$1 ;;
  lib) goal=archive ;;
  cuda) goal=translation ;;
  link) goal=program ;;
  run) runs_program=true ;;
  E | preprocess) goal=-E ;;
  M | generate-dependencies) goal=-M ;;
  MM | generate-nonsystem-dependencies) goal=-MM ;;
  MD | generate-dependencies-with-compile) dependency_flags+=(-MD) ;;
  MMD | generate-nonsystem-dependencies-with-compile) dependency_flags+=(-MMD) ;;
  MP | generate-dependency-targets) dependency_flags+=(-MP) ;;
  g | debug) host_flags+=(-g) ;;
  pg | profile) host_flags+=(-pg) ;;
  shared) link_flags+=(-shared) ;;
  w | disable-warnings) host_flags+=(-w) device_flags+=(-w) ;;
  v | verbose) verbose=true ;;
  dryrun) verbose=true dry_run=true ;;
  G | device-debug | lineinfo | generate-line-info) device_flags+=(-gline-directives-only) && ptxas_flags+=(-lineinfo) ;;
  res-usage | resource-usage) ptxas_flags+=(-v) ;;
  use_fast_math)
    device_flags+=(-fgpu-approx-transcendentals -fgpu-flush-denormals-to-zero)
    llc_flags+=(-nvptx-prec-divf32=0) precise_sqrt=0
    ;;
  forward-unknown-to-host-* | forward-unknown-opts) forwards_unknown=true ;;
  # clang always allows these, or they change nothing that a program can see.
  extended-lambda | expt-* | restrict | Wno-deprecated-gpu-targets | Wreorder | Wdefault-stream-launch | Wext-* | keep | \
    save-temps | dlto | lto | extra-device-vectorization | allow-unsupported-compiler | display-error-number | \
    no-compress | src-in-ptx | source-in-ptx | noprof) ;;
  *) return 1 ;;
  esac
}

# Options that are glued to their value, or that are meant for the host compiler.
take_other() {
  case $1 in
  -[lO]?*) take_value "${1:1:1}" "${1:2}" ;;
  -m64 | -t[0-9]*) ;;
  -Rpass*) remark_flags+=("$1") ;;
  -cl-*) device_flags+=("$1") ;;
  -[Wfmg]* | -pthread | -pedantic* | -rdynamic | -pie | -no-pie | -static*) add_host_flag "$1" ;;
  *) if $forwards_unknown; then add_host_flag "$1"; else die "unknown option '$1'"; fi ;;
  esac
}

read_options_file() {
  local words
  [[ -f $1 ]] || die "no such file: '$1'"
  ((++options_depth <= 16)) || die "options files nest more than 16 deep at '$1'"
  ! grep -qaP '\x00' "$1" || die "'$1' is not UTF-8 text"
  # xargs splits quoted words as a shell would, and runs none of them.
  mapfile -d '' words < <(tr '\r' '\n' <"$1" | sed '1s/^\xef\xbb\xbf//' | xargs -r printf '%s\0')
  wait $! || die "cannot split '$1' into words"
  read_options "${words[@]}"
  options_depth=$((options_depth - 1))
}

# Asks take_value in a subshell, so that nothing is changed. Only an unknown name gives status 9.
takes_value() {
  local status=0
  (take_value "$1" 64) &>/dev/null || status=$?
  ((status != 9))
}

read_options() {
  local name
  while (($#)); do
    name=${1#-} && name=${name#-}
    if [[ $1 != -* ]]; then
      operands+=("$1")
    elif [[ $1 == -[IDUL]?* ]]; then
      take_value "${1:1:1}" "${1:2}"
    elif take_switch "$name"; then
      :
    elif ! takes_value "${name%%=*}"; then
      take_other "$1"
    elif [[ $name == *=* ]]; then
      take_value "${name%%=*}" "${name#*=}"
    else
      (($# > 1)) || die "$1 needs a value"
      take_value "$name" "$2"
      shift
    fi
    shift
  done
}

parse_options() {
  local items=() extra
  IFS=$' \t\r\n' read -d '' -ra extra <<<"${GRIDSPLIT_CC_FLAGS:-}" || true
  if [[ " $* " == *" -forward-unknown-"* || " $* " == *" --forward-unknown-"* ]]; then forwards_unknown=true; fi
  read_options "${extra[@]}" "$@"
  [[ ! -d $host_compiler ]] || host_compiler+=/g++
}

check_inputs() {
  local operand files=0
  for operand in "${operands[@]}"; do
    [[ $operand != -* ]] || continue
    [[ -f $operand ]] || die "no such file: '$operand'"
    files=$((files + 1))
    [[ -z $(language_of "$operand") ]] || sources+=("$operand")
  done
  [[ $given_output != ?*/* || -d ${given_output%/*} ]] || $dry_run || die "no such folder: '${given_output%/*}'"
  ((files)) || die "no input files (see --help)"
  [[ $goal == @(program|archive|device-link) ]] || ((${#sources[@]})) || die "no source files"
}
