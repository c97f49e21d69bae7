#!/usr/bin/env bats
# The GPU samples and their twins, from recordings made on a real GPU, without their ELF files.
load helpers
load findings

RECORDED=$ROOT/tests/fixtures/cases

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "every sample that needs a GPU gives its finding, and its twin does not" {
    names=$(awk -F '\t' '$3 ~ /gpu/ && $1 != "gpu-sharing" { print $1 }' "$ROOT/samples/cases.tsv")
    for name in $names; do
        echo "$name"
        judge_side "$name" "$RECORDED/$name" slow
        judge_side "$name" "$RECORDED/$name" cured
        assert_jq "$(findings_in slow.json)" "any(.[0, 1]; .id == \"$(id_of "$name")\")"
        assert_jq "$(findings_in cured.json)" 'all(.[]; .id == "gpu-sharing") or any(.[]; .id == "python-import")'
    done
}

@test "healthy starts have nothing to fix, with old runtimes and in a green context too" {
    for name in v1/three-calls-{audit,preload,shared-runtime} v1/runtime-{10.1,11.8} v1/big-static-1 cases/others/green-context; do
        assert_jq "$("$FIRSTCALL" report -f json "$ROOT/tests/fixtures/$name" | "$JQ" 'del(.processes)')" \
            '.findings == [], (.summary | test("nothing to fix.*CUDA itself took"))'
    done
}

@test "a warm start of PyTorch has no finding on the loader or CUDA" {
    for name in pytorch-{audit,preload}; do
        assert_jq "$("$FIRSTCALL" report -f json "$ROOT/tests/fixtures/v1/$name" | "$JQ" .findings)" '. == []'
    done
}

@test "a runtime before 11.7 loads eagerly on a lazy driver, also where its version cannot be asked" {
    for name in old-{shared,unseen}-runtime; do
        "$FIRSTCALL" report -f json -o out.json "$RECORDED/others/$name"
        finding out.json eager-device-code "$(says '3,528 kernels.*before 11.7'), .command == null, .cost_ns > 60e6"
    done
}

@test "compiling under a runtime before 12, which no span shows, is found in the samples" {
    "$FIRSTCALL" report -f json -o out.json "$RECORDED/others/old-runtime-jit"
    finding out.json ptx-jit "$(begins '-gencode arch=compute_90'), .estimated, .cost_ns > 2e9, .library == null"
}

@test "first-launch's evidence adds up to its cost" {
    "$FIRSTCALL" report -f json -o out.json "$RECORDED/first-launch/slow"
    finding out.json first-launch '.cost_ns / 1e6 - (.evidence |
        capture("their (?<a>[0-9.]+) ms.*: (?<b>[0-9.]+) ms to load GPU code, and (?<c>[0-9.]+) ms") |
        map(tonumber) | add) | fabs < 0.2'
}

@test "a handle that happens to start CUDA is not blamed for it" {
    capture "$FIRSTCALL" report --details "$RECORDED/others/first-handle"
    assert_lacks "$output" "Fix"
    assert_contains "$output" "within cublasCreate, from"
}

@test "cold PyTorch training blames storage, and not cuDNN's own PTX, its handles or its launches" {
    "$FIRSTCALL" report -f json -o out.json "$RECORDED/others/pytorch-training"
    assert_jq "$(findings_in out.json)" 'map(.id) == ["slow-storage"], (.[0].library | endswith("/libtorch_cpu.so"))'
    # Its libraries would take longer to read whole than the run waited for them.
    finding out.json slow-storage '.command == null'
    assert_lacks "$("$FIRSTCALL" report "$RECORDED/others/pytorch-training")" "not the cause"
}

@test "the text says who must act, and gives the cure on a line of its own" {
    capture "$FIRSTCALL" report "$RECORDED/eager-device-code/slow"
    assert_contains "$(tr -s ' \n' ' ' <<<"$output")" "Fix: load kernels on first use"
    assert_matches "$output" $'\n +CUDA_MODULE_LOADING=LAZY [^ ]*big-dynamic\n'
}

@test "the manual has an entry for each finding, and each rule has a sample" {
    for id in $(tail -n +2 "$ROOT/samples/cases.tsv" | cut -f 2 | sort -u); do
        grep -q "^| \`$id\` |" "$ROOT/docs/findings.md" || fail "docs/findings.md has no entry for $id"
    done
    sed -n 's/^FINDING(.*"\(.*\)", \(PROCESS\|WAIT\|JOB\),.*/\1/p' "$ROOT/analyzer/findings/findings.def" >ids
    assert_equal "$(grep -vxFf <(cut -f 2 "$ROOT/samples/cases.tsv") ids | xargs)" ""
}

@test "the rules read the model, and take their thresholds from the table" {
    cd "$ROOT/analyzer/findings"
    assert_equal "$(grep -l -e '->trace->' process/*.c static/*.c | xargs)" ""
    assert_equal "$(grep -lE '= [0-9]+ [*] (MICRO|MILLI)?SECOND' process/*.c static/*.c | xargs)" ""
}
