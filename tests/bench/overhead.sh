#!/usr/bin/env bash
# What firstcall costs, beside the bare program and its peers. `make bench` builds for it and runs it.
#
# Each round runs one program under every tracer, in an order that rotates. A figure is the median
# over rounds, and so are the difference from and the ratio to the same round's bare run.
# ROUNDS_PERCENT scales the rounds, ONLY=REGEX picks programs, and TRACERS=REGEX tracers. NSYS names
# Nsight Systems, PY_SPY py-spy, and PYTHON a Python that has PyTorch or SciPy.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
build=${BUILD:-$here/../../build}
bench=$build/bench firstcall=$build/bin/firstcall shim=$build/lib/libfirstcall.so
nsys=${NSYS:-$(command -v nsys || true)}
py_spy=${PY_SPY:-$(command -v py-spy || true)} python=${PYTHON:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Sets `prefix` to what goes before a command to trace it. Fails if this machine lacks the tracer.
prefix_for() {
    case $1 in
    bare) prefix=() ;;
    preload) prefix=("LD_PRELOAD=$shim" "FIRSTCALL_OUT=$work/out") ;;
    audit) prefix=("$firstcall" run --quiet -o "$work/out" --) ;;
    no-sample) prefix=("$firstcall" run --quiet --no-sample -o "$work/out" --) ;;
    perf) prefix=(perf record -q -F 200 --call-graph dwarf -o "$work/out/log" --) && command -v perf >/dev/null ;;
    audit+report) prefix=("$firstcall" run -o "$work/out" --) ;;
    strace) prefix=(strace -f -ttt -T -o "$work/out/log") && command -v strace >/dev/null ;;
    ltrace) prefix=(ltrace -ttt -T -o "$work/out/log") && command -v ltrace >/dev/null ;;
    cupti) prefix=("CUDA_INJECTION64_PATH=$bench/cupti_tracer.so") && [[ -e $bench/cupti_tracer.so ]] ;;
    importtime) prefix=(PYTHONPROFILEIMPORTTIME=1) ;;
    py-spy) prefix=("$py_spy" record --subprocesses -f raw -o "$work/out/log" --) && [[ $py_spy ]] ;;
    nsys) prefix=("$nsys" profile -t "cuda,osrt" -o "$work/out/log") && [[ $nsys ]] ;;
    esac
}

# run_once TRACER COMMAND...: prints lines of FIGURE VALUE.
run_once() {
    local tracer=$1 prefix
    shift
    prefix_for "$tracer"
    rm -rf "$work/out" && mkdir "$work/out"
    # A peer may fail after the program has run, as an nsys without its importer does, and py-spy.
    "$bench/stopwatch" ${prefix[@]+"${prefix[@]}"} "$@" 2>"$work/errors" || [[ $tracer =~ nsys|py-spy ]] ||
        { cat "$work/errors" >&2 && echo "bench: $* failed under $tracer" >&2 && exit 1; }
    [[ $tracer == bare ]] || echo "recording_kib $(($(find "$work/out" -type f -exec cat {} + | wc -c) / 1024))"
}

# measure PROGRAM ROUNDS 'FIGURE...' 'TRACER[:MOST_ROUNDS]...' COMMAND...
measure() {
    local name=$1 rounds=$((($2 * ${ROUNDS_PERCENT:-100} + 99) / 100)) figures=$3 entry prefix tracers=()
    [[ $name =~ ${ONLY:-.} ]] || return 0
    for entry in bare $4; do
        [[ $entry == bare || ${entry%:*} =~ ${TRACERS:-.} ]] || continue
        if prefix_for "${entry%:*}"; then tracers+=("$entry"); else echo "($name: no ${entry%:*} here)"; fi
    done
    shift 4
    "$@" >/dev/null
    for ((round = 0; round < rounds; round++)); do
        for ((turn = 0; turn < ${#tracers[@]}; turn++)); do
            entry=${tracers[(round + turn) % ${#tracers[@]}]}
            [[ $entry != *:* ]] || ((round < ${entry#*:})) || continue
            run_once "${entry%:*}" "$@" | sed "s/^/${entry%:*} $round /"
        done
    done >"$work/figures"
    awk -v program="$name" -v figures="$figures" -v tracers="${tracers[*]%:*}" \
        -f "$here/overhead/summary.awk" "$work/figures"
}

echo "$(sed -n 's/^model name.*: //p' /proc/cpuinfo | head -n 1), $(nproc) cores, $(getconf GNU_LIBC_VERSION)"
gpu=$(nvidia-smi --query-gpu=name,driver_version --format=csv,noheader 2>/dev/null | head -n 1) || gpu=
echo "${gpu:-No GPU: the CUDA programs are left out.}"
[[ -x $bench/petsc ]] || echo "No PETSC_DIR: the PETSc program is left out."
printf '\n%-16s %-21s %-13s %10s %10s %8s  %-17s %s\n' \
    program figure tracer median added ratio '95% interval' rounds

measure empty 300 'wall_ms peak_kib' 'preload audit strace:50 ltrace:50' "$bench/host_calls"
# A thousand children, so its milliseconds are each child's microseconds.
# shellcheck disable=SC2016 # for the inner shell
measure short-children 9 wall_ms 'preload audit audit+report strace:3' \
    sh -c 'i=0; while [ $((i += 1)) -le 1000 ]; do "$0"; done' "$bench/host_calls"
measure library-calls 15 library_call_ns 'preload audit' "$bench/host_calls" 20000000
measure loader-sample 15 wall_ms 'preload audit strace:5 ltrace:5' "$build/samples/loader-dynamic"
measure all-cores 15 'wall_ms recording_kib' 'no-sample audit perf:5 strace:3' "$bench/all_cores" 2000
measure python-calls 15 'wall_ms recording_kib' 'no-sample audit py-spy:5 perf:5 strace:3' \
    "$python" "$here/sampling/deep_calls.py"
[[ ! -x $bench/petsc ]] ||
    measure petsc 150 'wall_ms peak_kib recording_kib' 'preload audit audit+report strace:10 ltrace:10' \
        "$bench/petsc"
# PyTorch, or else SciPy. The first run saves the bytecode.
for module in torch scipy.stats; do
    "$python" -c "import importlib.util as u; exit(not u.find_spec('${module%.*}'))" 2>/dev/null && break
    module=
done
[[ $module ]] || echo "No PyTorch or SciPy in $python: their import is left out."
[[ ! $module ]] || PYTHONDONTWRITEBYTECODE='' PYTHONPYCACHEPREFIX=$work/bytecode \
    measure "import-${module%.*}" 40 wall_ms 'preload audit audit+report importtime py-spy:5' \
    "$python" -c "import $module"
[[ $gpu && -x $bench/cuda_calls ]] || exit 0
calls='first_call_ms early_launch_ns launch_ns'
measure static-runtime 20 "$calls" 'preload audit cupti:3 nsys:2' "$bench/cuda_calls"
measure shared-runtime 20 "$calls" 'preload audit cupti:3 nsys:1' "$bench/cuda_calls-shared-runtime"
measure paired-launches 9 'static_percent shared_percent early_static_percent early_shared_percent' \
    'preload audit' "$bench/paired_launches"
queries='query_ns stalled_query_ns crowded_query_ns'
measure static-queries 7 "$queries" 'preload audit cupti:1' "$bench/cheap_calls"
measure shared-queries 7 "$queries" 'preload audit cupti:1' "$bench/cheap_calls-shared-runtime"
measure three-calls 20 'wall_ms peak_kib recording_kib' 'preload audit+report cupti:3 nsys:2' \
    "$build/samples/three-calls"
"$python" -c 'import importlib.util as u; exit(not u.find_spec("torch"))' ||
    { echo "No PyTorch in $python: its start is left out." && exit 0; }
PYTHONDONTWRITEBYTECODE='' PYTHONPYCACHEPREFIX=$work/bytecode \
    measure pytorch 15 wall_ms 'preload audit+report importtime py-spy:5 strace:3 nsys:1' \
    "$python" -c 'import torch; x = torch.ones(64, 64, device="cuda"); (x @ x).sum().item()'
