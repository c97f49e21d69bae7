#!/usr/bin/env bats
# The options that all commands share, as people type and paste them.

load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "--version prints the Makefile's version, and fails if it cannot" {
    for spelling in --version -V version; do
        assert_equal "$("$FIRSTCALL" $spelling | head -1)" "firstcall $(sed -n 's/^VERSION := //p' "$ROOT/Makefile")"
    done
    assert_matches "$("$FIRSTCALL" --version)" "recordings: writes format 2.*bundles: writes format 1"
    capture bash -c '"$0" --version >/dev/full' "$FIRSTCALL"
    assert_status 2
    assert_contains "$stderr" "cannot write to standard output"
}

@test "a file's name chooses the format, unless --format does" {
    "$FIRSTCALL" inspect -o a.JSON /bin/true
    "$FIRSTCALL" inspect -o a.md /bin/true
    "$FIRSTCALL" inspect -o a.log /bin/true
    "$FIRSTCALL" inspect -o b.json -f text /bin/true
    assert_jq a.JSON '.command == "inspect"'
    assert_equal "$(cat a.md)" "$("$FIRSTCALL" inspect -f markdown /bin/true)"
    assert_equal "$(cat a.log)" "$("$FIRSTCALL" inspect /bin/true)"
    cmp a.log b.json
    capture "$FIRSTCALL" inspect -o a.html /bin/true
    assert_status 2
    assert_contains "$stderr" "inspect has no format 'html'; it has text, json, markdown, csv"
}

@test "a name that ends in no format is refused, unless it is a log's" {
    capture "$FIRSTCALL" inspect -o a.pdf /bin/true
    assert_status 2
    assert_contains "$stderr" "no format 'pdf'; it has text, json, markdown, csv"
    [[ ! -e a.pdf ]]
    for words in a.log slurm.OUT report.4711 plain "a.pdf -f text"; do
        read -ra options <<<"$words"
        assert_equal "$("$FIRSTCALL" inspect -o "${options[@]}" /bin/true 2>&1)" ""
    done
}

@test "an option may have one dash, a dash from a mail, or an equals sign" {
    wanted=$("$FIRSTCALL" inspect --format json /bin/true)
    en=$'\xe2\x80\x93' em=$'\xe2\x80\x94'
    for words in "-format json" -format=json -f=json -fjson --formats=json "${en}format json" "${em}format=json" \
        "$en-format JSON" "${en}f json" "-f json $en"; do
        read -ra options <<<"$words"
        assert_equal "$("$FIRSTCALL" inspect "${options[@]}" /bin/true)" "$wanted"
    done
}

@test "the program's own arguments, and the values of options, are left as they are" {
    capture "$FIRSTCALL" run -quiet -output -mode $'\xe2\x80\x94' echo -output $'\xe2\x80\x94' -o=x
    assert_equal "$output" $'-output \xe2\x80\x94 -o=x'
    assert_equal "$(ls)" -mode
}

@test "a tilde that the shell left means the home directory" {
    mkdir home
    HOME=$PWD/home "$FIRSTCALL" run -q --output=~/recording true
    HOME=$PWD/home "$FIRSTCALL" report --output=~/report.txt home/recording
    assert_equal "$(echo * home/*)" "home home/recording home/report.txt"
}

@test "a mistake is answered with what to write" {
    while IFS='|' read -r words answer; do
        read -ra words <<<"$words"
        capture "$FIRSTCALL" "${words[@]}"
        assert_status 2
        assert_contains "$stderr" "$answer"
    done <<'CASES'
report --json x|write --format json
report --all=1 x|--all takes no value
report x --format|--format needs a value
--format json report x|Options go after the command
reprot x|there are run, report,
CASES
}

@test "-o never destroys an input" {
    cp /bin/true app
    "$FIRSTCALL" run -q -o recording ./app
    cp -r recording copy
    capture "$FIRSTCALL" inspect app -o "$PWD/app"
    assert_status 2
    assert_contains "$stderr" "which is an input"
    cmp app /bin/true
    files=(recording/*.fcr)
    capture "$FIRSTCALL" report recording -o "${files[0]}"
    assert_status 2
    diff -r recording copy
}
