#!/usr/bin/env bats
# The README's commands work, its output is real, and the manual's links lead somewhere.
# bats file_tags=unsanitized
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    PATH=$BUILD/bin:$PATH
}

@test "the first command prints a static-against-dynamic comparison" {
    read -ra command < <(grep -m 1 '^    make ' "$ROOT/README.md")
    capture "${command[@]}" -s -C "$ROOT" "BUILD=$BUILD"
    assert_status 0
    assert_matches "$output" 'B starts .* slower than A'
    assert_contains "$output" "The dynamic loader (ld.so) is"
}

@test "the second is the one that CI runs" {
    grep -qx '    make deps test' "$ROOT/README.md"
    grep -qx 'step deps test' "$ROOT/.ci/run"
}

@test "each firstcall command runs" {
    cp "$SAMPLES/unused-library" app
    cp "$SAMPLES/unused-library-cured" app-static
    ln -s "$SAMPLES/lib" lib
    mapfile -t lines < <(sed -n 's/^    \(firstcall .*\)/\1/p' "$ROOT/README.md")
    ((${#lines[@]} >= 6))
    for line in "${lines[@]}"; do
        capture bash -c "$line"
        assert_status 0
        [[ $line =~ report|bundle|inspect ]] || assert_contains "$output$stderr" libtables.so
    done
    grep -q libtables.so slow.html
    assert_contains "$(firstcall report ticket.tar.gz)" libtables.so
}

@test "the output that it shows is what the fixtures give" {
    awk '/^    \$ / { count++; sub(/^    \$ /, ""); print >("command" count); shown = "shown" count; next }
        /^[^ ]/ { shown = "" }
        shown { sub(/^    /, ""); print >shown }' "$ROOT/README.md"
    for count in 1 2; do
        real=$(cd "$ROOT/tests/fixtures" && COLUMNS=100 bash "$OLDPWD/command$count")
        shown=$(cat shown$count)
        assert_equal "${real:0:${#shown}}" "$shown"
    done
}

@test "every link in the manual leads to a file, and to a heading in it" {
    while IFS=: read -r page link; do
        link=${link#](}
        [[ $link != http* ]] || continue
        file=$(dirname "$page")/${link%%#*}
        [[ $link != '#'* ]] || file=$page
        [[ -e $file ]] || fail "$page links to $link"
        [[ $link != *'#'* ]] ||
            sed -n 's/^##* //p' "$file" | tr -cd 'A-Za-z0-9 \n-' | tr 'A-Z ' 'a-z-' | grep -qx -- "${link#*#}" ||
            fail "$page links to $link, which is no heading"
    done < <(grep -roE --include='*.md' '\]\([^)]+' "$ROOT"/{*.md,docs,samples,shim,tests})
}
