#!/usr/bin/env bash
# Times `firstcall report` on large jobs. These are not real jobs: each is one real recording of a
# program with 100 libraries, multiplied. One file is damaged.
#
#   tests/bench/jobs.sh [RANKS]...      default: 10000 100000, which take 4 GB under TMPDIR
#
# PROGRAM=FILE records that program instead. The peer is cat, which only reads the same files.
set -euo pipefail

BUILD=${BUILD:-$(cd "$(dirname "$0")/../.." && pwd)/build}
firstcall=$BUILD/bin/firstcall
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# 100 libraries in 10 directories of a RUNPATH, so that there are failed probes too.
build_program() {
    local i flags=()
    echo 'int entry(void) { return 1; }' | cc -shared -fPIC -x c - -o library.so
    for i in {0..99}; do
        mkdir -p "lib$((i % 10))"
        cp library.so "lib$((i % 10))/libpart$i.so"
        ((i > 9)) || flags+=("-Llib$i" "-Wl,-rpath,$work/lib$i")
        flags+=("-lpart$i")
    done
    echo 'int main(void) { return 0; }' | cc -x c - -Wl,--no-as-needed "${flags[@]}" -o program
}

# measure LABEL COMMAND...: the best of RUNS runs (3), on two cores.
measure() {
    local label=$1 cpus
    shift
    cpus=$(awk '/^Cpus_allowed_list/ { n = $2 + 0; print n "," n + 1 }' /proc/self/status)
    for _ in $(seq "${RUNS:-3}"); do
        command time -f '%e %U %S %M' -o times taskset -c "$cpus" "$@" >output
        cat times
    done | sort -n | awk -v label="$label" 'NR == 1 {
        printf "  %-14s %6.2f s wall %6.2f s CPU %7.0f MiB\n", label, $1, $2 + $3, $4 / 1024 }'
}

[[ ${PROGRAM-} ]] || build_program
program=${PROGRAM:-$work/program}
"$program" >/dev/null
OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_LOCAL_RANK=0 OMPI_COMM_WORLD_SIZE=2 \
    "$firstcall" run -q -o one -- "$program" >/dev/null
original=$(echo one/*.0.fcr)
"$firstcall" report -f json "$original" | jq -r --arg bytes "$(wc -c <"$original")" '.processes[0] |
    "The original rank: \(.libraries | length) libraries, \(.failed_probes) failed probes, \($bytes) bytes"'

(($#)) || set -- 10000 100000
for ranks; do
    echo "$ranks ranks, multiplied from it:"
    "$BUILD/tests/multiply" "$original" job 0 $((ranks - 1)) "$ranks" 8
    printf 'damage' | dd of=job/node00005.1042.0.fcr bs=1 seek=3000 conv=notrunc status=none
    measure cat sh -c 'find job -name "*.fcr" -print0 | xargs -0 cat >/dev/null'
    for format in json html text; do
        measure "report, $format" "$firstcall" report -f $format job
    done
    grep 'Skipped: node00005.1042.0.fcr' output
    rm -r job
done
