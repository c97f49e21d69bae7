#!/usr/bin/env bash
# Three real starts, each cold on the tests' slow mount: as it is, from a local disk, and from the
# image that `firstcall image` makes. It needs FUSE, squashfs-tools, squashfuse and micromamba, and
# fetches about 3 GB once.
#
#   CASES='petsc sklearn torch' SERVERS='idle saturated' RUNS=3 tests/bench/image.sh
#
# An idle server takes 0.5 ms a request. A saturated one takes 2 ms, serves one at a time, and is
# run once. WORK=DIR keeps the installed software there for the next time.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
build=${BUILD:-$root/build}
for tool in mksquashfs squashfuse_ll fusermount3 micromamba "$build/tests/slow_mount"; do
    command -v "$tool" >/dev/null || { echo "skipped the images' benchmark: it needs $tool" && exit; }
done
[[ -w /dev/fuse ]] || { echo "skipped the images' benchmark: it needs /dev/fuse" && exit; }
work=${WORK:-$(mktemp -d)}
mkdir -p "$work"/{real,net}
cd "$work"
trap 'fusermount3 -quz net || true; [[ ${WORK-} ]] || rm -rf "$work"' EXIT
unset PYTHONDONTWRITEBYTECODE PYTHONPYCACHEPREFIX
export OMPI_MCA_btl=self OMPI_MCA_pml=ob1 OMPI_MCA_ess_singleton_isolated=1 OMP_NUM_THREADS=1

# cold SERVER: a node that has read nothing yet.
cold() {
    local options=(-d 500)
    [[ $1 != saturated ]] || options=(-d 2000 -s)
    [[ $1 != instant ]] || options=(-d 0)
    fusermount3 -quz net || true
    : >requests
    "$build/tests/slow_mount" "${options[@]}" real net requests
}

# install NAME FETCH_ARGUMENT...
install() {
    local prefix
    prefix=$("$root/scripts/fetch" "${@:2}")
    cp -al "$prefix" "real/$1" 2>/dev/null || cp -a "$prefix" "real/$1"
}

# Each library gets a prefix of its own, as modules give it, and no RPATH.
install_petsc() {
    local patchelf library count=0 folder
    install petsc conda 'petsc=3.24.5=real*'
    patchelf=$("$root/scripts/fetch" conda patchelf)/bin/patchelf
    for library in real/petsc/lib/libpetsc.so.3.24 $(ldd real/petsc/lib/libpetsc.so | grep -o "$work/real/petsc/[^ ]*"); do
        folder=real/modules/package$((count++ % 70))/lib
        mkdir -p "$folder"
        "$patchelf" --remove-rpath --output "$folder/${library##*/}" "$library"
    done
    mkdir -p real/solver/{bin,lib}
    cc "$root/tests/scenarios/unnoticed/petsc.c" real/petsc/lib/libpetsc.so -Wl,--allow-shlib-undefined \
        -o real/solver/bin/solver
}

install_sklearn() {
    install sklearn conda python=3.12 pandas scikit-learn
}

install_torch() {
    install torch conda python=3.12 pytorch-cpu
}

# start CASE FOLDER [WRAPPER]...: runs the case on the software in that folder.
start() {
    local at=$work/$2 path
    case $1 in
    petsc)
        path=$(printf "$at/modules/package%d/lib:" {0..69})
        LD_LIBRARY_PATH=${path%:} OPAL_PREFIX=$at/petsc "${@:3}" "$at/solver/bin/solver"
        ;;
    sklearn) "${@:3}" "$at/sklearn/bin/python" -c 'import pandas, sklearn.ensemble as e
print(e.RandomForestClassifier(5, random_state=0).fit(pandas.DataFrame([[0], [1]]), [0, 1]).classes_)' ;;
    torch) "${@:3}" "$at/torch/bin/python" -c 'import torch
model = torch.nn.Linear(8, 1); optimizer = torch.optim.Adam(model.parameters())
model(torch.ones(8)).sum().backward(); optimizer.step(); print("stepped")' ;;
    esac
}

# measure CASE SERVER FOLDER [WRAPPER]...: the median seconds, which it leaves in `seconds`, and the
# last run's metadata requests.
measure() {
    local run began times=() count
    for ((run = 0; run < ${RUNS:-3}; run++)); do
        cold "$2"
        [[ ! ${VERDICT-} ]] || echo fresh >"real/$1.image/verdict.1.0.0"
        began=$EPOCHREALTIME
                start "$1" "${@:3}" >output 2>errors
        times+=("$(awk "BEGIN { printf \"%.2f\", $EPOCHREALTIME - $began }")")
        count=$(grep -cvE '^(read|write) ' requests) || true
        if grep . errors >&2; then exit 1; fi
        cmp output "$1.expected" >&2

        [[ $2 != saturated ]] || break
    done
    rm -f "real/$1.image/verdict.1.0.0"
    seconds=$(printf '%s\n' "${times[@]}" | sort -n | sed -n "$(((${#times[@]} + 1) / 2))p")
    printf '%s s (%s) | ' "$seconds" "$count"
}

echo "Seconds, and in brackets the metadata requests. Load at the start: $(cut -d ' ' -f 1 /proc/loadavg)"
echo
echo '| start | server | as it is | local disk | image, with its check | image, on the other nodes | with the check, of as it is |'
echo '|---|---|---|---|---|---|---|'
for name in ${CASES:-petsc sklearn torch}; do
    [[ -d real/$name ]] || "install_$name"
    start "$name" real >"$name.expected" # which also writes any missing bytecode
    cold instant
    rm -rf "$name.recording"
    start "$name" net "$build/bin/firstcall" run -q -o "$name.recording" -- >/dev/null
    "$build/bin/firstcall" image -o "net/$name.image" "$name.recording" >"$name.txt"
    for server in ${SERVERS:-idle saturated}; do
        printf '| %s | %s | ' "$name" "$server"
        measure "$name" "$server" net
        bare=$seconds
        measure "$name" "$server" real
        measure "$name" "$server" net "$work/net/$name.image/run"
        checked=$seconds
        # The second node of a job, whose first has done the check.
        VERDICT=1 SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_GTIDS=1 SLURM_STEP_NUM_TASKS=2 \
            measure "$name" "$server" net "$work/net/$name.image/run"
        awk "BEGIN { printf \"%.0f%% |\\n\", 100 * $checked / $bare }"
    done
done
