#!/usr/bin/env bats
# The HTML page of a report, in headless Chromium.
# shellcheck disable=SC2154 # browse sets $seen
# bats file_tags=slow
load helpers
load html

@test "the verdict, the findings and the tables read without scripts" {
    page report "$FIXTURES/v1/big-dynamic-1"
    browse no-scripts 'read=texts("h1")[0]' 'read=texts(".findings li")[0]' 'read=texts(".findings pre")' \
        'read=texts(".libraries td:first-child")' 'read=texts(".calls td:first-child")' \
        'read=texts(".tree .name")' 'read=texts("[data-figure=waterfall]")[0]' 'read=texts("button")'
    # shellcheck disable=SC2016 # jq's variable
    assert_jq "$seen" '.[0] == $report.summary, (.[1] | contains($report.findings[0].evidence)),
        .[2][0] == $report.findings[0].command,
        (.[3] | sort) == ($report.processes[0].libraries | map(.path | split("/")[-1]) | sort),
        .[4] == ($report.processes[0].calls | map(.name)),
        (.[5][0] | startswith("big-dynamic and ")), .[5][1] == "libbig.so",
        (.[6] | contains("runs scripts")), .[7] == []' \
        --argjson report "$("$FIRSTCALL" report -f json "$FIXTURES/v1/big-dynamic-1" |
            "$JQ" -c '.processes[0] |= {libraries: .libraries | map({path}), calls: .calls | map({name})}')"
}

@test "markup in names and arguments stays text" {
    local name=$'<img>&amp;"\'{{body}}<!--<script>\xff\e\xe2\x80\xae.so'
    local shown='<img>&amp;"'\''{{body}}<!--<script>\xff\x1b\xe2\x80\xae.so'
    local folder="$BATS_TEST_TMPDIR/</script></title></style><b>"
    mkdir -p "$folder"
    cp "$FAKES/mca_fake.so" "$folder/$name"
    cp "$FAKES/client-13" "$folder/<u>client"
    (cd "$BATS_TEST_TMPDIR" && LD_LIBRARY_PATH=$FAKES FAKE_CUDA_DELAY=plugin=900 "$FIRSTCALL" run -o out -- \
        "$folder/<u>client" "dlopen=</script></title></style><b>/$name" free \
        '"><img onerror=alert(1)>' &>/dev/null) || true # the client knows no such step
    page report --keep-arguments "$BATS_TEST_TMPDIR/out"
    browse 'read=document.title' 'read=texts(".subject")[0]' 'read=texts(".libraries td:first-child")' \
        'read=texts(".tree .name").join()' "$READ_ROWS" 'hover=.strip .phase-constructors:has(span)' \
        "$READ_TOOLTIP" 'read=document.querySelectorAll("img, b, u, script, style, title").length'
    # shellcheck disable=SC2016 # jq's variable
    assert_jq "$seen" '.[0] == "firstcall report: <u>client", (.[1] | contains("<u>client")),
        .[2][0] == $name, (.[3] | contains($name)), (.[4] | index("dlopen " + $name) != null),
        (.[5] | contains($name), contains("</script></title>")), .[6] == 4' --arg name "$shown"
}

@test "the waterfall nests calls, and tells estimates from measurements" {
    page report "$FIXTURES/v1/big-dynamic-1"
    browse 'read=all(".waterfall [role=treeitem]").map((row) => ({name: row.firstChild.textContent.trim(),
            level: row.ariaLevel, time: row.children[1].textContent,
            italic: getComputedStyle(row.children[1]).fontStyle == "italic",
            hatched: [...row.querySelectorAll(".stretch")].map((bar) => getComputedStyle(bar).backgroundImage != "none")}))' \
        'read=all("section:not(.opening) .plain tr:first-child .bar:has(.phase-device-code-load) i").map((bar) => getComputedStyle(bar).backgroundImage != "none")' \
        'hover=.strip .phase-driver-init' "$READ_TOOLTIP" 'hover=.strip .phase-context' "$READ_TOOLTIP"
    assert_jq "$seen" '(.[0] | INDEX(.name) | .cudaFree.level == "1",
            (.cuInit | .level == "2", .time == "110 ms", (.italic | not), (.hatched | any | not)),
            .["cuLibraryLoadData libbig.so ×150"].time == "156 ms",
            (.["device-code load libbig.so"] | .level == "3", .time[:1] == "~", .italic, .hatched == [true])),
        .[1] == [false, true, false, true], (.[2] | test("^driver init"), (test("estimated") | not)),
        (.[3] | test("^context"), test("estimated"))'
}

@test "the stages are drawn in order along the run, and one that is not counted is hollow" {
    page report "$FIXTURES/v1/petsc"
    browse no-scripts 'read=all(".opening .stage i").map((bar) => ({left: parseFloat(bar.style.marginLeft),
        width: parseFloat(bar.style.width), hollow: getComputedStyle(bar).backgroundColor == "rgba(0, 0, 0, 0)"}))'
    assert_jq "$seen" '$stages[-1].end_ns as $run | .[0] | length == ($stages | length), map(.hollow | not) == ($stages | map(.in_wait)),
        ([., $stages] | transpose[] | (.[0].left - 100 * .[1].start_ns / $run | fabs) < 0.2,
            (.[0].left + .[0].width - 100 * .[1].end_ns / $run | fabs) < 0.2)' \
        --argjson stages "$("$FIRSTCALL" report -f json "$FIXTURES/v1/petsc" | "$JQ" .stages)"
}

@test "firstcall's own time within a call is not drawn as the call's" {
    page report "$FIXTURES/cases/library-handle/slow"
    browse 'read=all(".waterfall [role=treeitem]").filter((row) => row.textContent.startsWith("dlopen libcuda.so.1"))
        .flatMap((row) => ["driver-load", "firstcall"].map((phase) =>
            [...row.querySelectorAll(".phase-" + phase)].reduce((pixels, bar) => pixels + bar.offsetWidth, 0)))'
    assert_jq "$seen" '.[0] | .[0] > 0, .[1] > 5 * .[0]'
}

@test "the mouse zooms, and zooming in unfolds brief rows" {
    page report "$FIXTURES/v1/pytorch-audit"
    browse "$READ_VIEW" "$READ_ROWS" 'drag=.strip .track' "$READ_VIEW" 'click=[data-figure=waterfall] button' \
        'click=[aria-label="Zoom in"]' "$READ_VIEW" 'click=[aria-label="Zoom in"]' \
        'click=[aria-label="Zoom in"]' key=Tab key=Tab key=Enter{,,,,,,,,,,,,,} "$READ_VIEW" "$READ_ROWS"
    assert_jq "$seen" '.[0] == "0 to 6.87 s after the start", (.[2] | test("^1.7[12] s to 3.4[34] s")),
        .[3] == "1.72 s to 5.15 s after the start", (.[4] | startswith("0 to 858 ms")),
        (.[1] | index("dlopen libnvrtc.so.13")) == null, (.[5] | index("dlopen libnvrtc.so.13")) != null'
}

@test "the keyboard alone walks, folds and zooms the waterfall" {
    page report "$FIXTURES/v1/big-dynamic-1"
    browse 'focus=[aria-label="Move right"]' key=Tab "$READ_FOCUS" key=ArrowDown "$READ_FOCUS" "$READ_ROWS" \
        key=ArrowLeft "$READ_ROWS" key=ArrowRight key=ArrowRight "$READ_FOCUS" "$READ_TOOLTIP" \
        key=Enter "$READ_VIEW" key=+ "$READ_VIEW" key=Shift+ArrowLeft "$READ_VIEW" key=0 "$READ_VIEW" \
        "$READ_FOCUS" key=Escape "$READ_TOOLTIP" key=Tab 'read=document.activeElement.type'
    assert_jq "$seen" '(.[0] | test("^libbig.so .*constructors$")), .[1] == "cudaFree", (.[2] | index("cuInit")) != null,
        (.[3] | index("cuInit")) == null, .[4] == "cuInit", (.[5] | test("110 ms")),
        (.[6] | test("^[0-9] ms to 12[0-9] ms")), (.[6:9] | unique | length) == 3,
        .[9] == "0 to 574 ms after the start", .[10] == "cuInit", .[11] == "", .[12] == "search"'
}

@test "the library table sorts by figure and by name, filters, and unfolds" {
    local names='read=texts(".libraries tbody td:first-child")'
    page report "$FIXTURES/v1/pytorch-audit"
    browse "$names" 'click=.libraries th:nth-child(5) button' "$names" \
        'focus=.libraries th button' key=Enter "$names" key=Enter 'read=all("[aria-sort]")[0].ariaSort' \
        'focus=input[type=search]' key=Tab key=Enter "$names" key=Shift+Tab 'type=TORCH_C  torch/lib' "$names" \
        'read=texts(".path").length' key=Tab key=Enter 'read=texts(".path").length'
    assert_jq "$seen" '(.[0] | length == 12, .[:2] == ["libtorch_cpu.so", "libcuda.so.1"]),
        .[1][:3] == ["libtorch_cpu.so", "libtorch_cuda.so", "libtorch_python.so"],
        (.[2][0] | startswith("_asyncio")), .[3] == "descending", (.[4] | length) == 64,
        (.[5] | length < 8, index("libtorch_cpu.so") != null), .[6] == 0, .[7] == (.[5] | length)'
}

@test "the page suits a phone, a dark screen and paper" {
    local colours='read=[getComputedStyle(document.body).color, getComputedStyle(document.body).backgroundColor]'
    page report "$FIXTURES/v1/pytorch-audit"
    browse dark width=360 "$colours" "$READ_OVERFLOW"
    assert_jq "$seen" '.[0] == ["rgb(231, 234, 238)", "rgb(18, 21, 26)"], .[1] == 0'
    browse dark print width=690 "$colours" "$READ_OVERFLOW" 'read=all(".controls button, input").length' "$READ_ROWS"
    assert_jq "$seen" '.[0] == ["rgb(23, 27, 34)", "rgb(255, 255, 255)"], .[1] == 0, .[2] == 0, (.[3] | length) > 5'
}

@test "a program that the shim cannot enter, and a recording cut short, still make a page" {
    "${CC:-cc}" -static -s -x c - -o "$BATS_TEST_TMPDIR/static" <<<'int main(void) { return 0; }'
    "$FIRSTCALL" run -o "$BATS_TEST_TMPDIR/out" -- "$BATS_TEST_TMPDIR/static" 2>/dev/null
    page report "$BATS_TEST_TMPDIR/out"
    browse 'read=texts(".strip > span")'
    assert_jq "$seen" '.[0][0] == "the wait", (.[0][1] | test("^[0-9]"))'
    head -c 6000 "$FIXTURES"/v1/big-dynamic-1/*.0.fcr >"$BATS_TEST_TMPDIR/cut.fcr"
    page report "$BATS_TEST_TMPDIR/cut.fcr"
    browse 'read=texts(".strip > .number")[0]' "$READ_ROWS"
    assert_jq "$seen" '.[0][:1] == ">", (.[1] | length) > 1'
}
