#!/usr/bin/env bash
# Times `firstcall inspect` on a file's whole tree, with the page cache warm.
#
#   tests/bench/inspect.sh FILE [RUNS]
set -euo pipefail

firstcall=${BUILD:-$(dirname "$0")/../../build}/bin/firstcall
file=${1:?name a program or a library} runs=${2:-11}

"$firstcall" inspect --arch 90 -- "$file" | sed -n 1p
for ((run = 0; run < runs; run++)); do
    start=$(date +%s%N)
    "$firstcall" inspect --arch 90 -- "$file" >/dev/null
    echo $((($(date +%s%N) - start) / 1000000))
done | sort -n | awk '{ ms[NR] = $1 }
    END { printf "median %d ms (%d to %d, %d runs)\n", ms[int((NR + 1) / 2)], ms[1], ms[NR], NR }'
