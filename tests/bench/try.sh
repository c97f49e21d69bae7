#!/usr/bin/env bash
# What `firstcall try` predicts and what it measures, for each sample that it can cure. Build the
# samples first (`make all samples`). CASES names others from samples/cases.tsv.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
firstcall=${BUILD:-$here/../../build}/bin/firstcall

printf '| sample | cure | predicted | saved (95%% interval) | error | runs |\n|---|---|---|---|---|---|\n'
for name in ${CASES:-eager-device-code jit-cache library-search bind-now unused-library slow-storage}; do
    if ! result=$("$here/../../samples/run-case" "$name" slow "$firstcall" try --format json -- 2>/dev/null); then
        echo "skipped: ${result:-$name could not be tried}" >&2
        continue
    fi
    jq -r --arg name "$name" 'def ms: if . then . / 1e5 | round / 10 else "-" end;
        .remedies[] | "| `\($name)` | \(.description) | \(.predicted_ns | ms) ms | " +
        (.rejected // "\(.saved_ns | ms) ms (\(.saved_low_ns | ms) to \(.saved_high_ns | ms)) | \(100 * (.predicted_ns / .saved_ns - 1) | round)% | \(.runs)") + " |"' <<<"$result"
done
