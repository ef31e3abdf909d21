# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The files of gridsplit-cc share their variables.
# --doctor: the tools, the settings and a trial program. runtime/doctor examines the devices.

problem() {
  echo "  PROBLEM: ${1//$'\n'/$'\n'    }"
  healthy=false
}

# examine NAME COMMAND...: shows what the command prints, or makes it a problem if it fails.
examine() {
  local said
  if said=$("${@:2}" 2>&1); then
    printf '  %-15s%s\n' "$1" "$said"
  else
    problem "$1: ${said#gridsplit-cc: error: }"
    return 1
  fi
}

describe_llvm() { check_llvm && echo "$("$llvm/clang" -dumpversion) in $llvm"; }
describe_cuda() { find_cuda && echo "$("$cuda/bin/nvcc" --version | sed -n 's/.*, V//p') in $cuda"; }
describe_program() { "$1" --version | sed -n 1p; }
describe_file() { [[ -f $1 ]] || die "there is no '$1'. On Debian, install $2"; echo "$1"; }

examine_tools() {
  local tools_work=true
  echo "Toolchain"
  examine LLVM describe_llvm || tools_work=false
  examine "CUDA toolkit" describe_cuda || tools_work=false
  examine "host compiler" describe_program "$host_compiler" || tools_work=false
  examine binutils describe_program objcopy || tools_work=false
  examine libclc describe_file "$libclc" "libclc-22, for OpenCL kernels" || true
  examine OpenMP describe_file "$libomp" "libomp-22-dev, for -fopenmp" || true
  $tools_work
}

print_settings() {
  local name
  echo "Settings"
  for name in "${!GRIDSPLIT_@}" "${!CUDA_@}" LD_LIBRARY_PATH LD_PRELOAD; do
    [[ ! -v $name ]] || echo "  $name=${!name@Q}"
  done
  [[ ${!GRIDSPLIT_*} ]] || echo "  No GRIDSPLIT_ variable is set."
}

build_trial() {
  GRIDSPLIT_CC_FLAGS='' "$prefix/bin/gridsplit-cc" --emulator -ccbin "$host_compiler" "$support/trial.cu" \
    -o "$scratch/trial" && echo "done"
}

# The user's own report and trace are not overwritten.
run_trial() {
  local launches
  GRIDSPLIT_SPLIT=always GRIDSPLIT_REPORT=$scratch/report GRIDSPLIT_TRACE='' timeout -v 120 "$scratch/trial" || return
  launches=$(grep -oE '"split_launches": *[0-9]+' "$scratch/report" | sed -n '1s/.*[ :]//p')
  echo "right result; $launches of 2 launches were split"
}

doctor() {
  local healthy=true builds=true status=0
  make_scratch
  echo "gridsplit $version in $prefix"
  echo "  $(sed -n 's/^PRETTY_NAME="\(.*\)"/\1, /p' /etc/os-release 2>/dev/null)$(uname -srm), $cores cores"
  sed -n '1s/^/  /p' /proc/driver/nvidia/version 2>/dev/null || true
  examine_tools || builds=false
  print_settings
  "$support/gridsplit-doctor" 2>&1 | tee "$scratch/devices" || status=$?
  ((status == 0)) || healthy=false
  ((status <= 1)) || problem "the examination of the devices ended with status $status"
  if $builds; then
    echo "Trial program"
    if examine build build_trial && grep -qx "Peer links" "$scratch/devices"; then examine run run_trial || true; fi
  fi
  if $healthy; then echo "No problem was found."; else echo "Something is wrong: see PROBLEM above."; fi
  $healthy
}
