#!/usr/bin/env bats
# The wait of a script and a Python program, on the page, in the trace and in CSV.
load helpers
load html

RUN=$BATS_FILE_TMPDIR/run

setup() {
    [[ -d $RUN ]] || record_script "$RUN"
    wait=$("$FIRSTCALL" report -f json "$RUN" | "$JQ" -c .wait)
}

@test "the timeline has a row for each program, with a bar only while it was waited for" {
    page report "$RUN"
    browse 'read=all(".waterfall [role=treeitem]").map((row) => ({name: row.firstChild.textContent.trim(),
            level: +row.ariaLevel, ns: figureIn(row.children[1].textContent),
            bars: row.querySelectorAll(".stretch").length, lives: row.querySelectorAll(".life").length}))' \
        'read=texts(".strip .stretch span")' 'read=figureIn(texts(".strip > .number")[0])' \
        'hover=.strip .phase-wrapper:has(span)' "$READ_TOOLTIP" 'hover=.chosen .label' "$READ_TOOLTIP"
    assert_jq "$seen" '(.[0] | map(select(.lives > 0)) as $programs | ($programs | INDEX("\(.level) \(.name)") |
            has("2 job.sh", "3 timeout", "3 train.py"), .["4 sleep"].ns >= 300e6, .["3 sleep"].ns < 300e6),
            ($programs | map(.ns) | add) / $wait.total_ns > 0.9,
            any(.[]; .name == "import outer" and .ns >= 300e6)),
        (.[1] | length) > 0, (.[2] / $wait.total_ns | . > 0.99 and . < 1.01),
        (.[3] | test("^scripts and launchers .*\ntook\n[0-9.]+ m?s, [0-9]+% of the wait")),
        (.[4] | gsub("\n"; " ") | test("^train.py waited for .* command .*train.py"))' --argjson wait "$wait"
}

@test "the import tree opens and closes without scripts" {
    page report "$RUN"
    names='read=all("[data-tree=imports] .name").filter((name) => name.checkVisibility())
        .map((name) => name.firstChild.textContent.trim())'
    browse no-scripts "$names" 'click=[data-tree=imports] summary' "$names" \
        'read=texts("[data-tree=imports] .number")[0]'
    assert_jq "$seen" '.[0][:2] == ["outer", "inner"], (.[1] | .[0] == "outer", index("inner") == null),
        (.[2] | test("^[3-9][0-9][0-9] ms| s$"))'
}

@test "the flame graph is of wall time, and zooms, searches and takes the keyboard" {
    page report "$RUN"
    frames='read=all(".flame > div").map((frame) => ({name: frame.ariaLabel, width: parseFloat(frame.style.width)}))'
    summary='read=texts("[data-figure=flame] output")[0]'
    browse "$frames" 'click=.flame [aria-label=sleep]' "$frames" "$summary" key=ArrowUp key=Enter "$summary" \
        key=ArrowDown 'read=document.activeElement.ariaLevel' 'focus=[data-figure=flame] input' type=TRAIN.py "$summary"
    assert_jq "$seen" 'def width($name): first(.[] | select(.name == $name)).width;
        (.[0] | width("the wait") == 100, (width("sleep", "train.py") / 100 * $wait.total_ns >= 299e6)),
        (.[1] | width("sleep") == 100, all(.name != "train.py")), (.[2] | test("^sleep: ~.*% of the wait")),
        (.[3] | startswith("the wait: ")), .[4] == "2", (.[5] | test("^matches: ~.*s, [1-9]"))' --argjson wait "$wait"
}

@test "the flame graph has one colour for each large owner, and a key to them" {
    page report "$FIXTURES/waits/jax-steady.tar.gz"
    browse 'read=all(".flame > div").map((frame) => [frame.frame.owner, getComputedStyle(frame).backgroundColor])' \
        'read=all("[data-figure=flame] .legend > span").map((key) =>
            [key.textContent, getComputedStyle(key.firstChild).backgroundColor])'
    assert_jq "$seen" '.[1] as $keys | ($keys | length > 4, (map(.[1]) | length == (unique | length))),
        (("jax", "jaxgrad.py") as $owner | (.[0] | map(select(.[0] == $owner)) | unique) ==
            ($keys | map(select(.[0] == $owner))), any($keys[]; .[0] == $owner))'
}

@test "without samples there is no flame graph" {
    page report "$FIXTURES/v1/petsc"
    refute grep -q 'data-figure="flame"' "$PAGE"
}

@test "a comparison draws the wait of each side, with its processes" {
    page compare "$FIXTURES/v1/loader-static" "$RUN"
    browse 'read=texts(".strip .label")' 'read=texts(".strip > .number").map(figureIn)' "$READ_ROWS" \
        'read=all("section:has(.stage) > h2").map((heading) => heading.textContent)'
    assert_jq "$seen" '.[3] == ["Stages of A", "Stages of B"], .[0] == ["A loader-static", "B train.py"], .[1][1] >= 600e6, (.[2] | index("timeout")) != null'
}

@test "the trace has the wait, filled by programs and by what they were doing, and the imports" {
    "$FIRSTCALL" report -f trace -o "$BATS_TEST_TMPDIR/trace" "$RUN"
    assert_jq "$BATS_TEST_TMPDIR/trace" 'def ns: . * 1000 | round;
        [.traceEvents[] | select(.ph == "X") | .start = (.ts | ns) | .end = .start + (.dur | ns)] as $slices |
        def named($name): first($slices[] | select(.name == $name));
        named("wait") as $all | [$slices[] | select(.pid == $all.pid and .cat != "wait" and .end <= $all.end)] |
        $all.end - $all.start == $wait.total_ns,
        (group_by(.cat == "waited-for") | length == 2, all(map(.end - .start) | add == $wait.total_ns)),
        (map(select(.name == "sleep") | .dur) | add) >= 300000,
        (map(select(.args.owner // "" | test("inner")) | .dur) | add) >= 50000,
        (named("import outer") as $outer | named("import inner") | .tid == $outer.tid, .args.self_ns >= 100e6,
            .start >= $outer.start, .end <= $outer.end, .start > $all.start + 300e6, .end <= $all.end)' \
        --argjson wait "$wait"
}

@test "CSV has the wait, whose shares add up, and its programs" {
    table=$("$FIRSTCALL" report -f csv "$RUN" |
        python3 -c 'import csv, json, sys; json.dump([row for row in csv.DictReader(sys.stdin)
            if row["kind"] in ("wait", "wait-share", "program")], sys.stdout)')
    assert_jq "$table" 'def of($kind): map(select(.kind == $kind));
        (of("wait", "wait-share") | map(.wall_ns | tonumber) | add) == $wait.total_ns,
        (of("wait-share") | map([.phase, .owner])) == ($wait.shares | map([.phase, .owner // ""])),
        (of("program") | any(.name == "uname" and .count == "3"))' --argjson wait "$wait"
}

@test "the CSV columns of the first release keep their places" {
    cd "$FIXTURES"
    commands=("report v1/petsc" "report jobs/straggler" "report jobs" "compare v1/big-static-1 v1/big-dynamic-1"
        "inspect /bin/true" "try --runs 2 -- /bin/true")
    mapfile -t released <"$BATS_TEST_DIRNAME/formats/released-columns.txt"
    for i in "${!commands[@]}"; do
        read -ra words <<<"${commands[i]}"
        header=$("$FIRSTCALL" "${words[0]}" -f csv "${words[@]:1}" | sed -n 1p),
        assert_equal "${header:0:${#released[i]}+1}" "${released[i]},"
    done
}
