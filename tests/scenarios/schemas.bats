#!/usr/bin/env bats
# Real outputs against the JSON Schemas, as they are installed.

load helpers
load outputs

setup() {
    for PYTHON in /usr/bin/python3 python3 ""; do
        [[ $PYTHON ]] || skip "Python's jsonschema 4 is not installed"
        "$PYTHON" -c 'from jsonschema import Draft202012Validator' 2>/dev/null && break
    done
    cd "$BATS_TEST_TMPDIR" || return
}

# keep NAME COMMAND ARGUMENT...: writes the command's JSON to NAME.json.
keep() {
    "$FIRSTCALL" "$2" --format json -o "$1.json" "${@:3}" >/dev/null 3>&-
}

validate() {
    "$PYTHON" "$BATS_TEST_DIRNAME/schemas/validate.py" "$BUILD/schemas" ./*.json
}

record() {
    "$FIRSTCALL" run -q -o "$@" >/dev/null 3>&- || true
}

@test "report: recordings from real GPUs" {
    for name in big-dynamic-1 loader-static pytorch-audit runtime-10.1 three-calls-{preload,shared-runtime}; do
        keep "$name" report "$ROOT/tests/fixtures/v1/$name"
    done
    validate
}

@test "report: failed calls, a killed process, a static program and a damaged file" {
    FAKE_CUDA_ERROR=cuInit=100 record failed -- "$FAKES/client-13" free
    record busy -- "$FAKES/client-13" "dlopen=$FAKES/libkernels-ptx.so" mpi free handle launch:3 get-device:2000
    FAKE_CUDA_HANG=cuInit record killed -- timeout -s KILL 1 "$FAKES/client-13" free
    cc -static -s -x c - -o program <<<'int main(void) { return 3; }'
    record static -- ./program
    cp -r busy damaged
    truncate -s 1500 "$(find damaged -type f -size +1500c | head -n 1)"
    for name in failed busy killed static damaged; do
        keep $name report $name
    done
    assert_jq killed.json 'any(.processes[]; .complete == false)'
    validate
}

@test "report and compare: parallel jobs, and a tree of them" {
    record_tree
    keep small report tree/small
    keep odd report tree/odd
    keep survey report tree
    keep scaling compare tree/small tree/odd
    assert_jq odd.json '.job | .stuck, .missing_ranks, .library_variants, .gpus, .slowest_ranks | . != []'
    assert_jq survey.json '.survey.findings != []'
    assert_jq scaling.json '.scaling.calls != []'
    validate
}

@test "compare: stored runs, repeated runs and a threshold" {
    fixtures=$ROOT/tests/fixtures/v1
    keep one compare "$fixtures/three-calls-preload" "$fixtures/runtime-11.8"
    refute keep many compare --fail-above 1% "$fixtures"/big-static-? vs "$fixtures"/big-dynamic-?
    keep executed compare --runs 2 --exec true --exec "$FAKES/client-13 free"
    assert_jq many.json '.threshold.exceeded, .confidence > 0, .findings != [], .differences != []'
    validate
}

@test "try: with a cure, and with nothing to cure" {
    slow_when_eager keep cured try --runs 5 -- "$FAKES/client-kernels" free launch
    keep sound try --runs 2 -- true
    assert_jq cured.json '.remedies != []'
    validate
}

@test "inspect: device code, a missing library and a static program" {
    keep kernels inspect --arch sm_70,sm_90 "$FAKES/client-kernels"
    keep ptx inspect --arch sm_90 "$FAKES/libkernels-ptx.so"
    cc -shared -x c - -o libgone.so <<<'int gone;'
    cc -x c - -L. -Wl,--no-as-needed -lgone -o alone <<<'int main(void) { return 0; }'
    keep missing inspect --library-path /nowhere alone
    cc -static -x c - -o program <<<'int main(void) { return 0; }'
    keep static inspect program
    assert_jq missing.json '.missing != []'
    assert_jq ptx.json '.findings != []'
    validate
}

@test "doctor: with a driver, with none, and with no shim" {
    LD_LIBRARY_PATH=$FAKES keep driver doctor
    keep plain doctor
    FIRSTCALL_SHIM=/nowhere refute keep failed doctor
    assert_jq failed.json '.status == "failed"'
    validate
}

@test "bundle: its manifest, and a report on it once redacted" {
    "$FIRSTCALL" bundle --redact -o ticket.tar.gz "$ROOT/tests/fixtures/v1/three-calls-audit"
    tar -xOzf ticket.tar.gz firstcall-bundle/manifest.json >bundle-manifest.json
    keep redacted report ticket.tar.gz
    validate
}

@test "an unknown key fails here, though the published schema allows it" {
    "$FIRSTCALL" inspect -f json /bin/true | "$JQ" '.libraries[0].relocations.later = 1' >later.json
    capture validate
    assert_status 1
    assert_contains "$stderr" "/libraries/*/relocations: Additional properties are not allowed ('later'"
    "$PYTHON" -W ignore -m jsonschema -i later.json "$BUILD/schemas/inspect.schema.json"
    "$JQ" '.libraries[0].path = 1' later.json >wrong.json
    refute "$PYTHON" -W ignore -m jsonschema -i wrong.json "$BUILD/schemas/inspect.schema.json"
}

@test "the schemas name every phase" {
    assert_jq "$ROOT/schemas/common.schema.json" '.["$defs"].phase.examples | join(" ") == $phases' \
        --arg phases "$(grep '^PHASE(' "$ROOT/analyzer/model/phases.def" | cut -d'"' -f2 | xargs)"
}
