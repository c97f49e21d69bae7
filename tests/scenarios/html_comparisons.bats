#!/usr/bin/env bats
# The HTML page of compare and try, in headless Chromium.
# shellcheck disable=SC2154 # browse sets $seen
# bats file_tags=slow
load helpers
load html

# Each row of the first chart, with the pixels at which its shapes begin and end.
READ_CHART='read=[...all(".chart")[0].querySelectorAll(".row")].slice(1).map((row) => {
    const ends = (selector) => [...row.querySelectorAll(selector)].map((shape) => shape.getBoundingClientRect())
        .flatMap((box) => [box.left, box.right]);
    return {label: row.firstChild.textContent, value: row.children[1].textContent, bar: ends(".stretch"),
        whisker: ends(".whisker"), diamond: ends(".diamond"), hatched: !!row.querySelector(".estimated")};
})'

@test "a comparison draws both runs on one axis, and each cause with its interval" {
    local sides=("$FIXTURES"/v1/big-static-? vs "$FIXTURES"/v1/big-dynamic-?)
    page compare "${sides[@]}"
    browse 'read=texts("h1")[0]' "$READ_CHART" 'read=all(".dot.run").length' 'read=texts(".strip .label")' \
        'read=all(".strip .phase-driver-init").map((bar) => bar.offsetWidth)'
    # shellcheck disable=SC2016 # jq's variables
    assert_jq "$seen" '.[0] == $json.summary, .[2] == 10, .[3] == ["A big-static", "B big-dynamic"],
        (.[4] | length == 2, (.[0] / .[1] | . > 0.9 and . < 1.1)),
        (.[1][0] | .bar[0] as $zero | ((.bar[1] - $zero) / $json.delta_ns) as $scale |
            (.whisker[0] - $zero - $json.delta_low_ns * $scale | fabs) < 2,
            (.whisker[1] - $zero - $json.delta_high_ns * $scale | fabs) < 2),
        (.[1][1] | .label == "device-code load libbig.so", .hatched, (.value | test("^~.* to ")), .whisker != [])' \
        --argjson json "$("$FIRSTCALL" compare -f json "${sides[@]}" |
            "$JQ" -c '{summary, delta_ns, delta_low_ns, delta_high_ns}')"
}

@test "one run a side has no intervals, a saving points left, and tabs switch sides" {
    local names='read=texts(".libraries td:first-child")'
    page compare "$FIXTURES/v1/big-dynamic-1" "$FIXTURES/v1/big-static-1"
    browse "$READ_CHART" 'read=all(".chart .zero")[0].getBoundingClientRect().left' "$names" \
        'focus=[role=group] button' key=Enter "$names"
    # shellcheck disable=SC2016 # jq's variable
    assert_jq "$seen" '.[1] as $zero | (.[0] | all(.whisker == []), (.[0].bar | .[0] < $zero - 100, (.[1] - $zero | fabs) < 2)),
        (.[2] | index("libbig.so")) == null, (.[3] | index("libbig.so")) != null'
}

@test "a recording compared with itself makes a page" {
    page compare "$FIXTURES/v1/three-calls-audit" "$FIXTURES/v1/three-calls-audit"
    browse width=360 "$READ_CHART" "$READ_OVERFLOW"
    assert_jq "$seen" '(.[0][0] | .label == "start-up", .value == "0"), .[1] == 0'
}

@test "try draws each remedy's measured saving beside its prediction" {
    CUDA_MODULE_LOADING=EAGER FAKE_CUDA_DELAY=cuLibraryLoadData=150 \
        page try --runs 6 -- "$FAKES/client-kernels" free to-device 2>/dev/null
    browse "$READ_CHART" 'read=texts("pre").join()' 'read=texts(".strip .label")[0]'
    assert_jq "$seen" '(.[0][0] | (.label | startswith("eager-device-code")), .bar != [], .diamond != []),
        (.[1] | contains("CUDA_MODULE_LOADING=LAZY")) or (.[0][0].label | endswith("unclear")),
        .[2] == "as it is client-kernels"'
}
