#!/usr/bin/env bash
# Runs a command on slices of a real GPU.
# usage: on_gpu.sh BUILD COMMAND...
# shellcheck source=tests/programs/common.sh
source "$(dirname "$0")/common.sh"
require_gpu
GRIDSPLIT_DEVICES=slices:8x16 "${@:2}"
