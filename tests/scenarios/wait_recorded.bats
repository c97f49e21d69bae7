# The wait of real GPU programs, against the moment at which each printed its first result.

load helpers

# holds FIXTURE STOPWATCH_SECONDS FILTER
holds() {
    "$FIRSTCALL" report -f json "$ROOT/tests/fixtures/waits/$1.tar.gz" | "$JQ" .wait >"$BATS_TEST_TMPDIR/wait.json"
    assert_jq "$BATS_TEST_TMPDIR/wait.json" "(.total_ns / $2e9 | . > 0.99 and . <= 1),
        .total_ns == ([.shares[].ns] | add), .unexplained_ns < .total_ns / 20, $3"
}

@test "torchrun's own time is in the wait, and 4 s of steady work are not" {
    holds torchrun-steady 6.007 '.after.total_ns > 4e9,
        (.shares[0] | .phase == "wrapper", .owner == "torchrun", .ns > 2e9, .parts[0].owner == "torch")'
}

@test "JAX's wait runs through its compiling, with ptxas" {
    holds jax-steady 4.770 '.after.total_ns > 4e9, (.programs[0] | .name == "ptxas", .count == 42, .waited_ns > 500e6)'
}

@test "torch.compile's wait runs through its compiling, and not through the wait for its workers at exit" {
    shown='(.programs | map(.name) | index("ptxas") and index("torch compile worker")), .after.total_ns > 4e9'
    holds compile 10.545 "$shown"
    holds compile-steady 10.880 "$shown"
}

@test "the corpus's GPU programs end within 3% of their own first step" {
    local name seconds
    while read -r name seconds; do
        assert_jq "$("$FIRSTCALL" report -f json "$ROOT/tests/fixtures/corpus/$name.tar.gz" | "$JQ" '{summary, wait}')" \
            ".wait | (.total_ns / ${seconds}e9 - 1 | fabs < 0.03)"
    done <<'END'
cuda-solver 2.64
cupy 3.32
data-after-model 11.2
jax 7.25
lightning 58.28
spawned-workers 11.4
torch-compile 23.40
torch-data 17.89
torch-workers 17.43
transformers 20.38
END
}

@test "a data set that is indexed after the model is on the GPU leads the report" {
    assert_jq "$("$FIRSTCALL" report -f json "$ROOT/tests/fixtures/corpus/data-after-model.tar.gz")" '
        (.summary | contains("index_dataset")), (.stages | map(select(.in_wait | not))[0].name | startswith("steady work"))'
}
