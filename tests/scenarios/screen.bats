#!/usr/bin/env bats
# The short reply of each command: one screen, plain names, and a line to paste for more.
# shellcheck disable=SC2154 # `capture` sets $stderr

load helpers
load outputs

setup() {
    cd "$ROOT/tests/fixtures" || return
    export COLUMNS=100
}

# assert_screen TEXT
assert_screen() {
    local lines
    lines=$(fold -w 100 <<<"$1" | wc -l)
    ((lines <= 30)) || fail "$lines lines:" "$1"
    refute grep -E '<\.\.\.>|\+0x[0-9a-f]+|\b_Z[N0-9]|\[\.\.\.\]|^4\. ' <<<"$1"
    refute grep -E '^ *(ns|us|ms|s|[kMG]B)([ .,:)]|$)' <<<"$1"
}

# Runs the "More:" line of a reply.
paste_more() {
    PATH=${FIRSTCALL%/*}:$PATH bash -c "$(sed -n 's/^More: //p' <<<"$1")"
}

@test "the report on every fixture fits a screen" {
    count=0
    for recording in $(find . -name '*.fcr' -printf '%h\n' -o -name '*.tar.gz' -print | sort -u) jobs; do
        reply=$("$FIRSTCALL" report "$recording")
        assert_screen "$reply"
        assert_matches "$reply" '  from +took|node-seconds'
        assert_lacks "$reply" 'opened more than 16 times'
        count=$((count + 1))
    done
    ((count > 80))
}

@test "the comparison of every fixture with its twin, and of unlike ones, fits a screen" {
    for slow in cases/*/slow siblings/slow; do
        assert_screen "$("$FIRSTCALL" compare "${slow%/*}/cured" "$slow")"
    done
    for pair in v1/{loader-static,loader-dynamic,pytorch-warm,pytorch-cold,petsc,pytorch-eager} \
        jobs/{pinned-churn-1,pinned-churn-7,straggler-cured,straggler} v2/{preloaded,script}; do
        [[ -z ${last-} ]] || assert_screen "$("$FIRSTCALL" compare "$last" "$pair")"
        last=$pair
    done
    reply=$("$FIRSTCALL" compare v1/big-static-? vs v1/big-dynamic-?)
    assert_screen "$reply"
    assert_matches "$(tr -s '\n ' ' ' <<<"$reply")" 'B is [^ ]*/big-dynamic \(5 runs\)'
}

@test "a comparison keeps its warning, and says once that neither side has samples" {
    reply=$("$FIRSTCALL" compare v1/pytorch-{warm,cold})
    assert_contains "$reply" 'Warning: B was cold'
    assert_equal "$(grep 'no samples' <<<"$reply" | cut -d: -f1)" '  A and B'
}

@test "--details has the stages of each side of a comparison" {
    assert_matches "$("$FIRSTCALL" compare --details v1/big-{static,dynamic}-1)" \
        'Stages of A.*starting CUDA.*Stages of B.*loading GPU code from libbig.so'
}

@test "run, try and inspect fit a screen, even with a command that fills one" {
    cd "$BATS_TEST_TMPDIR"
    for program in "$FAKES"/{,"$(printf './%.0s' {1..1500})"}client-kernels; do
        capture slow_when_eager "$FIRSTCALL" run -o "run${#program}" -- "$program" free launch
        assert_screen "${stderr#$'\n'}"
        assert_contains "$stderr" '1. eager-device-code'
        assert_screen "$(slow_when_eager "$FIRSTCALL" try --runs 5 -- "$program" free launch 2>/dev/null)"
        assert_screen "$("$FIRSTCALL" inspect --arch sm_70,sm_80,sm_120 "$program")"
    done
}

@test "the line for more can be pasted, and keeps the selection and the window" {
    cp -r jobs/straggler "$BATS_TEST_TMPDIR/-it's mine"
    cd "$BATS_TEST_TMPDIR"
    mine="-it's mine"
    assert_equal "$(paste_more "$("$FIRSTCALL" report -r 2 --until main -- "$mine")")" \
        "$("$FIRSTCALL" report -r 2 --until main --details -- "$mine")"
    assert_equal "$(paste_more "$("$FIRSTCALL" compare --from=exec -- "$mine" "$mine")")" \
        "$("$FIRSTCALL" compare --from=exec --details -- "$mine" "$mine")"
    assert_equal "$(paste_more "$("$FIRSTCALL" inspect -a sm_80 "$FAKES/client-kernels")")" \
        "$("$FIRSTCALL" inspect -a sm_80 --details "$FAKES/client-kernels")"
}

@test "a caveat shows, and a routine note is a detail" {
    assert_contains "$("$FIRSTCALL" report v1/pytorch-warm)" 'There are no samples'
    assert_contains "$("$FIRSTCALL" report --until function:absent v2/script)" 'was never seen'
    assert_lacks "$("$FIRSTCALL" report waits/jax-steady.tar.gz)" 'stand-ins'
    assert_contains "$("$FIRSTCALL" report --details waits/jax-steady.tar.gz)" 'stand-ins'
}

@test "no two stages in a row read alike" {
    for recording in v1/{petsc,pytorch-audit} waits/torchrun-steady.tar.gz; do
        assert_jq "$("$FIRSTCALL" report -f json "$recording")" '.stages | [.[:-1], .[1:]] | transpose[] |
            .[0].end_ns == .[1].start_ns and (map([.name, .in_wait]) | .[0] != .[1])'
    done
}

@test "a library that was never used gets one finding, and the rest with --details" {
    assert_equal "$("$FIRSTCALL" report bundles/v1-unused-library.tar.gz | grep -o '^[0-9]\. [a-z-]*')" \
        '1. unused-library'
    assert_contains "$("$FIRSTCALL" report --details bundles/v1-unused-library.tar.gz)" '2. slow-constructor'
}

@test "the page shows code without its backticks" {
    prose=$("$FIRSTCALL" report -f html cases/autotuning/slow | sed -n '/<main>/,/<\/main>/p' | grep '<p[ >]')
    assert_contains "$prose" '<code>'
    assert_lacks "$prose" '`'
}

@test "async-wait gives no advice on a call that NVIDIA's own library made" {
    cd "$BATS_TEST_TMPDIR"
    cat >solve.c <<'END'
#include "client.h"
#include "module.h"
int solve(void) {
    void *device, *host;
    LaunchEcho echo = LAUNCH_ECHO;
    void *parameters[] = {&echo};
    cudaMalloc(&device, 8);
    for (int i = 0; i < 20; i++)
        cudaLaunchKernel(module_stub(0), echo.grid, echo.block, parameters, echo.shared_bytes, echo.stream);
    return cudaMemcpy(&host, device, 8, COPY_TO_HOST);
}
END
    for name in mine cusolver; do
        cc -shared -fPIC -I"$ROOT/tests/fakes" solve.c "$ROOT/tests/fakes/module.c" -o "lib$name.so" \
            "$FAKES/libcudart.so.13" -Wl,-rpath,"$FAKES"
        cc -x c - -o app -L. "-l$name" -Wl,-rpath,"$PWD" <<<'int solve(void); int main(void) { return solve(); }'
        FAKE_CUDA_KERNEL_US=10000 record "$name" -- ./app
    done
    assert_jq mine.json 'any(.findings[]; .id == "async-wait" and .owner == "libmine.so")'
    assert_jq cusolver.json 'all(.findings[]; .id != "async-wait")'
}
