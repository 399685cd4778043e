#!/bin/sh
# side_by_side.sh JOBS FOLDERS BUSTED...: gives each spec file a busted of its own, JOBS at a time.
# It prints a line for each file, all the output of those that fail, and a total in busted's form.
set -eu

jobs=$1
# shellcheck disable=SC2086 # There may be several folders.
files=$(find $2 -name '*_spec.lua')
shift 2
GCSIM_SIDE_BY_SIDE=$(mktemp -d)
export GCSIM_SIDE_BY_SIDE
trap 'rm -rf "$GCSIM_SIDE_BY_SIDE"' EXIT
trap 'exit 130' INT TERM
started=$(date +%s)

# A crash or a sanitizer's report fails a file without failing a spec. That counts as one error.
# shellcheck disable=SC2016 # The shell that xargs starts expands this.
run_file='
  file=$0
  log=$(mktemp "$GCSIM_SIDE_BY_SIDE/log.XXXXXX")
  "$@" --output=plainTerminal "$file" >"$log" 2>&1 && status=0 || status=$?
  counts=$(grep -a "^[0-9]* success.* pending : " "$log" | tail -n 1)
  case $status:$counts in
    "0:0 successes "*" 0 pending"*) ;;
    0:?*) echo "$file: $counts" ;;
    *) echo "$(echo "FAILED with status $status: $file"; cat "$log")" ;;
  esac
  echo "$status ${counts:-none}" >>"$GCSIM_SIDE_BY_SIDE/counts"
'
touch "$GCSIM_SIDE_BY_SIDE/counts"
echo "$files" | sort | xargs -P "$jobs" -I FILE_NAME sh -c "$run_file" FILE_NAME "$@"

awk -v seconds=$(($(date +%s) - started)) '
  { passed += $2; failed += $5; errors += $8; pending += $11 }
  ($1 != 0 || $2 == "none") && $5 + $8 == 0 { errors++ }
  END {
    printf "%d successes / %d failures / %d errors / %d pending : %d seconds\n",
      passed, failed, errors, pending, seconds
    if (passed + failed + errors == 0) print "no spec ran"
    exit failed + errors > 0 || passed == 0
  }' "$GCSIM_SIDE_BY_SIDE/counts"
