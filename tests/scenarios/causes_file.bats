#!/usr/bin/env bats
# The files of known causes: where they are found, and what `doctor` says of a mistake.
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export FIRSTCALL_CAUSES=site.yaml
    export FIRSTCALL_SHIM=/absent # which spares doctor its self-test
}

# verdict [FIRSTCALL]: what doctor says of the site's file.
verdict() {
    "${1:-$FIRSTCALL}" doctor -f json | "$JQ" -r '.checks[] | select(.id == "site-causes") | "\(.status) \(.detail)"'
}

# refused LINE WORDS TEXT...
refused() {
    printf '%s\n' "${@:3}" >site.yaml
    assert_matches "$(verdict)" "^failed site.yaml:$1: .*$2"
}

@test "the example is sound, however an editor saved it" {
    for convert in cat "sed s/$/\r/" "sed 1s/^/\xef\xbb\xbf/" "iconv -t UTF-16" "sed s/when:/When:/" "sed 1i---"; do
        $convert <"$ROOT/site/causes.yaml" >site.yaml
        assert_equal "$(verdict)" "ok site.yaml has 1 cause and 1 piece of advice"
    done
    echo '# nothing yet' >site.yaml
    assert_equal "$(verdict)" "ok site.yaml has 0 causes and 0 pieces of advice"
}

@test "a mistake names its line" {
    refused 2 'indent with spaces' 'advice:' $'\t- advice: x'
    refused 3 'put quotes' 'advice:' '- when:' '    code: */libx.so'
    refused 2 'put quotes' 'advice:' '- advice: {time}'
    refused 2 'UTF-8' 'advice:' $'- advice: caf\xe9 au lait'
    refused 2 'typographic' 'advice:' '- when: {peer: “*:80”}'
    refused 1 "'cause' is not a key.*causes, advice" 'cause:'
    refused 3 "'advice' is already on line 2" 'advice:' '- advice: x' '  advice: y'
    refused 3 "'python-serch' is no finding.*python-search" 'advice:' '- advice: x' '  when: {finding: python-serch}'
    refused 2 'do not keep MY_TOKEN' 'advice:' '- when: {variable: MY_TOKEN=1}'
    refused 2 '[{]pier[}] stands for nothing' 'advice:' '- advice: Ask {pier}.'
    refused 2 "needs 'advice'" 'advice:' '- when: {finding: blocked}'
    refused 3 'condition is missing' 'advice:' '- advice: x' '  when:'
    refused 2 "needs 'summary'" 'causes:' '- id: x' '  when: {peer: x}'
    refused 2 'only advice can test' 'causes:' '- {id: x, when: {finding: blocked}, summary: x, evidence: x}'
    refused 3 'earlier cause' 'causes:' '- {id: x, when: {peer: x}, summary: x, evidence: x}' '- {id: x, when: {peer: x}, summary: x, evidence: x}'
    refused 3 'second document' 'advice:' '---' 'causes:'
    refused 2 'at most 200' 'advice:' "- when: {peer: [$(seq -s , 201)]}"
    rm site.yaml
    assert_matches "$(verdict)" '^failed .*site.yaml.*No such file'
}

@test "no entry can hold a command, or set a variable that chooses code" {
    refused 3 "'command' is not a key" 'advice:' '- advice: x' '  command: touch ran'
    refused 3 'not the name of a variable' 'advice:' '- advice: x' '  set: {"A=1; touch ran; B": 1}'
    for name in LD_PRELOAD PATH BASH_ENV PYTHONPATH JAVA_TOOL_OPTIONS OMPI_MCA_plm_rsh_agent FIRSTCALL_SHIM; do
        refused 3 "$name may choose code" 'advice:' '- advice: x' "  set: {$name: x}"
    done
    refused 3 'PYTHONHOME may choose code' 'advice:' '- advice: x' '  cache: PYTHONHOME'
}

@test "both files are found beside a moved command" {
    unset FIRSTCALL_CAUSES
    mkdir -p moved/{bin,etc/firstcall}
    cp "$FIRSTCALL" moved/bin
    cp "$ROOT/site/causes.yaml" moved/etc/firstcall
    assert_matches "$(verdict moved/bin/firstcall)" '^ok .*/moved/etc/firstcall/causes.yaml has 1 cause'
    assert_jq "$(moved/bin/firstcall doctor -f json)" '.checks[] | select(.id == "causes") | .status == "failed"'
    cp -r "$BUILD/share" moved
    assert_jq "$(moved/bin/firstcall doctor -f json)" '.checks[] | select(.id == "causes") | .status == "ok"'
}

@test "the manual has every entry and every key" {
    for word in $(sed -n 's/^  - id: //p' "$BUILD/share/firstcall/causes.yaml") \
        $(sed -n 's/^PROPERTY(.*"\(.*\)")/\1/p' "$ROOT/analyzer/findings/known/properties.def"); do
        assert_contains "$(cat "$ROOT/docs/causes.md")" "\`$word\`"
    done
}
