#!/usr/bin/env bash
# How often `firstcall compare --exec`, with its defaults, is right. It compares a program with
# itself, and with a twin that is 5% slower in one of four libraries and one of two phases.
#
# TRIALS (100) of each are made, JOBS (1) at a time. It fails if more than 5% of the first kind are
# called slower or faster, or if fewer than 95% of the second are found in the right place.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
export firstcall=${BUILD:-$here/../../build}/bin/firstcall
trials=${TRIALS:-100} jobs=${JOBS:-1}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# build_library FILE [FLAG]...
build_library() {
    mkdir -p "$(dirname "$1")"
    cc -O2 -shared -fPIC -fno-plt "${@:2}" "$here/accuracy/library.c" -o "$1"
}

# trial KIND NUMBER: prints one line of JSON.
trial() {
    local phases=(constructors relocate) library=lib$(($2 % 4)).so other=plain
    local phase=${phases[$2 / 4 % 2]}
    [[ $1 == itself ]] || other=$phase-$library
    "$firstcall" compare --format json --exec 'LD_LIBRARY_PATH=plain ./program' \
        --exec "LD_LIBRARY_PATH=$other ./program" 2>/dev/null |
        jq -c --arg kind "$1" --arg phase "$phase" --arg library "$library" '{$kind, verdict,
            runs: .a.runs, percent: (100 * .delta_ns / .a.startup_ns),
            spread: (.a.samples_ns | sort | 100 * (.[length * 0.75 | floor] - .[length / 4 | floor]) / .[length / 2 | floor]),
            placed: (.causes[0] | .phase == $phase and (.library // "" | endswith($library)))}'
}
export -f trial

for number in 0 1 2 3; do
    build_library "plain/lib$number.so"
done
cc -x c - -Wl,--no-as-needed -Lplain -l0 -l1 -l2 -l3 -o program <<<'int main(void) { return 0; }'
base_ns=$(seq "$jobs" | LD_LIBRARY_PATH=plain xargs -P "$jobs" -I{} "$firstcall" compare -f json -n 30 \
    --exec ./program --exec ./program 2>/dev/null | jq -s 'map(.a.startup_ns) | add / length | floor')
for phase in constructors relocate; do
    for library in lib{0..3}.so; do
        cp -r plain "$phase-$library"
        build_library "$phase-$library/$library" "-DPLANT_IN=${phase^^}" "-DPLANT_NS=$((base_ns / 20))"
    done
done

for ((number = 0; number < trials; number++)); do
    echo itself $number planted $number
done | xargs -n 2 -P "$jobs" bash -c 'set -o pipefail; trial "$@"' - >results

jq -rs --argjson base "$base_ns" '
    def median(f): map(f) | sort | .[length / 2 | floor] * 10 | round / 10;
    def count(f): map(select(f)) | length;
    def tally: group_by(.verdict) | map("\(length) \(.[0].verdict)") | join(", ");
    map(select(.kind == "itself")) as $itself | map(select(.kind == "planted")) as $planted |
    ($itself | count(.verdict == "slower" or .verdict == "faster")) as $wrong |
    ($planted | count(.verdict == "slower" and .placed)) as $found |
    "start-up \($base / 1e4 | round / 100) ms; quartiles \(median(.spread))% apart",
    "against itself: \($wrong) of \($itself | length) wrong (\($itself | tally)); median \($itself | median(.runs)) runs a side",
    "5% planted: \($found) of \($planted | length) found in place (\($planted | tally)); median \($planted | median(.runs)) runs a side, measured as \($planted | median(.percent))%",
    if ($planted | median(.percent)) > 6
    then "the load changed, so what was planted is not 5%: run it on a quiet machine\n" | halt_error(1)
    elif $wrong * 20 > ($itself | length) or $found * 20 < 19 * ($planted | length)
    then "the target was missed\n" | halt_error(1) else empty end' results
