#!/usr/bin/env bash
# In steady state a stencil moves its halo rows and nothing else.
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
width=203

moved_in() {
  checksum_of "$build/samples/stencil" "$points" "$width" 301 "$1" >/dev/null
  report "sum(bytes.values()) - bytes['through_host']"
}

for points in 5 25; do
  for count in 2 4 7 16; do
    export GRIDSPLIT_DEVICES=emu:$count
    # Each cut is crossed both ways by the cells that the other side writes and this side reads.
    reach=$((points == 5 ? 1 : 2))
    least=$((2 * (count - 1) * reach * (width - 2 * reach) * 4))
    moved=$((($(moved_in 14) - $(moved_in 4)) / 10))
    echo "$points points, $count devices: $moved bytes a step, at least $least"
    ((moved >= least && moved * 100 <= least * 105)) || fail "not the halo"
  done
done
