#!/usr/bin/env bash
# How often `firstcall compare --exec`, with its defaults, is right. It compares a program with
# itself, and with a twin that is 5% slower in one of four libraries and one of two phases.
#
#   tests/bench/accuracy.sh [itself] [planted]
#
# TRIALS (100) of each kind are made, JOBS (1) at a time. It fails if more than 5% of the first kind
# are called slower or faster, or if fewer than 95% of the second are found in the right place.
# RUNS sets --runs: with the default, a program against itself takes the longest.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
export firstcall=${BUILD:-$here/../../build}/bin/firstcall source=$here/accuracy/library.c
trials=${TRIALS:-100} jobs=${JOBS:-1}
(($#)) || set -- itself planted
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# build_library FILE [FLAG]...
build_library() {
    cc -O2 -shared -fPIC -fno-plt "${@:2}" "$source" -o "$1"
}

# compare_with FOLDER [OPTION]...
compare_with() {
    "$firstcall" compare --format json "${@:2}" --exec 'LD_LIBRARY_PATH=plain ./program' \
        --exec "LD_LIBRARY_PATH=$1 ./program" 2>/dev/null
}

# trial KIND NUMBER: prints one line of JSON. What 5% is, is measured anew, since the load drifts.
trial() {
    local phases=(constructors relocate) library=lib$(($2 % 4)).so folder=plain plant_ns=0
    local phase=${phases[$2 / 4 % 2]}
    if [[ $1 == planted ]]; then
        folder=twin$2
        plant_ns=$(compare_with plain --runs 13 | jq '.a.startup_ns / 20 | round')
        cp -r plain "$folder"
        build_library "$folder/$library" "-DPLANT_IN=${phase^^}" "-DPLANT_NS=$plant_ns"
    fi
    compare_with "$folder" ${RUNS:+--runs "$RUNS"} | jq -c --arg kind "$1" --arg phase "$phase" --arg library "$library" \
        --argjson plant "$plant_ns" '{$kind, verdict, runs: .a.runs, ms: (.a.startup_ns / 1e6),
        planted: (100 * $plant / .a.startup_ns), measured: (100 * .delta_ns / .a.startup_ns),
        spread: (.a.samples_ns | sort | length as $n | 100 * (.[$n * 0.75 | floor] - .[$n / 4 | floor]) / .[$n / 2 | floor]),
        placed: (.causes[0] | .phase == $phase and (.library // "" | endswith($library)))}'
}
export -f build_library compare_with trial

mkdir plain
for number in 0 1 2 3; do
    build_library "plain/lib$number.so"
done
cc -x c - -Wl,--no-as-needed -Lplain -l0 -l1 -l2 -l3 -o program <<<'int main(void) { return 0; }'
for ((number = 0; number < trials; number++)); do
    printf "%s $number\n" "$@"
done | xargs -n 2 -P "$jobs" bash -c 'set -eo pipefail; trial "$@"' - >results

jq -rs 'def median(f): map(f) | sort | .[length / 2 | floor] * 10 | round / 10;
    def wrong: map(select(if .kind == "itself" then .verdict == "slower" or .verdict == "faster"
        else .verdict != "slower" or (.placed | not) end)) | length;
    group_by(.kind) | (.[] |
        "\(.[0].kind): \(length - wrong) of \(length) right (" +
        (group_by(.verdict) | map("\(length) \(.[0].verdict)") | join(", ")) + "). Medians: start-up " +
        "\(median(.ms)) ms, quartiles \(median(.spread))% apart, \(median(.runs)) runs a side, " +
        "\(median(.planted))% planted, \(median(.measured))% measured."),
    if any(wrong * 20 > length) then "the target was missed\n" | halt_error(1) else empty end' results
