#!/usr/bin/env bash
# No stage of the runtime includes a header of an earlier one, and the middle ones leave the driver alone.
set -euo pipefail
cd "$(dirname "$0")/../.."

stages=(runtime/{doctor,api,plan,memory,submit,device,output,report,settings,emulator} analysis-db support)
status=0

# forbid PATTERN PATH...
forbid() {
  local found=0
  grep -rnHE "$@" || found=$?
  ((found == 1)) || status=1
}

earlier='passes|host-transform|llvm|llvm-c|polly|isl'
for stage in "${stages[@]}"; do
  forbid "^#include [\"<]($earlier)[/.]" "$stage"*
  earlier+="|$stage"
done
forbid 'gs_driver\.cu' runtime/{plan,memory,submit,output}
exit $status
