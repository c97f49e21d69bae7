#!/usr/bin/env bash
# Checks `firstcall inspect` against ld.so itself: the same files in the same order, and the same
# number of failed probes. Each file's loader is run in its listing mode, so name only files that
# you trust.
#
#   tests/bench/inspect-ldso.sh [FILE]...    default: every dynamic program in /usr/bin
set -euo pipefail

firstcall=${BUILD:-$(dirname "$0")/../../build}/bin/firstcall
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
(($#)) || set -- /usr/bin/*

checked=0 differing=0 libraries=0
for file; do
    "$firstcall" inspect --arch 90 --format json -- "$file" >"$scratch/json" 2>"$scratch/error" || {
        if readelf -d "$file" 2>/dev/null | grep -q NEEDED; then
            cat "$scratch/error"
            ((++differing))
        fi
        continue
    }
    jq -r '(.libraries[] | select(.found_by == "interpreter") | .path) // "", .libraries[0].type,
        (.libraries[1:][] | select(.found_by != "interpreter") | .path),
        "missing \(.missing | length)", "failed \(.failed_probes)"' "$scratch/json" >"$scratch/all"
    { read -r loader && read -r type && cat >"$scratch/ours"; } <"$scratch/all"
    [[ $loader ]] || continue
    # Run by hand, ld.so would take $ORIGIN from the link and not from the program.
    [[ $type == library ]] || file=$(realpath "$file")
    LD_TRACE_LOADED_OBJECTS=1 LD_DEBUG=libs "$loader" "$file" >"$scratch/list" 2>"$scratch/log" || true
    # Each search that succeeds ends in one probe that did not fail.
    awk -v loader="$loader" '
        FILENAME ~ /log$/ { failed += /trying file=/ - /find library=/; next }
        /not found$/ { failed++; missing += !seen[$1]++; next }
        { path = $2 == "=>" ? $3 : $1 }
        path !~ /^linux-(vdso|gate)/ && path != loader && $1 != loader && $NF ~ /^\(0x/ { print path }
        END { print "missing " missing + 0; print "failed " failed + 0 }
    ' "$scratch/log" "$scratch/list" >"$scratch/theirs"
    ((++checked, libraries += $(wc -l <"$scratch/ours") - 2)) || true
    diff -U0 --label "ld.so $file" --label inspect "$scratch/theirs" "$scratch/ours" || ((++differing))
done
echo "$checked files and $libraries libraries checked; $differing files differ"
((checked > 0 && differing == 0))
