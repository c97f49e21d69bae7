#!/usr/bin/env bash
# dependency-sort: writes libraries that need each other in cycles, and a program that loads them.
#
#   cycles.sh PROGRAM
set -euo pipefail

count=120 folder=$1.libraries
mkdir -p "$folder"
cd "$folder"
${CC:-cc} -c -fPIC -x c /dev/null -o empty.o
ld -shared empty.o -o empty.so
for ((i = 0; i < count; i++)); do
    cp empty.so "libring$i.so"
done
for ((i = 0; i < count; i++)); do
    needs=()
    for step in 1 4 9 25 64 49 81 76; do
        needs+=("-lring$(((i + step) % count))")
    done
    ld -shared empty.o -o next.so -L. "${needs[@]}"
    mv next.so "libring$i.so"
done
# shellcheck disable=SC2016 # ld.so expands it
${CC:-cc} -x c - -o "../${1##*/}" -L. -Wl,--no-as-needed -lring0 -Wl,-rpath-link,. \
    -Wl,--disable-new-dtags,-rpath,'$ORIGIN/'"${folder##*/}" <<<'int main(void) { return 0; }'
