#!/usr/bin/env bats
# The tickets of docs/tickets.md, and other comparisons of real recordings, give the released answers.
# fixtures/released-comparisons.jsonl holds those of the first release, as $FIGURES picks them.
# shellcheck disable=SC2016 # jq's variables

load helpers

FIGURES='{verdict, delta_ns, delta_low_ns, delta_high_ns, loader_delta_ns, loader_blame,
    startup_ns: [.a.startup_ns, .b.startup_ns], finding: .findings[0].id,
    causes: [.causes[:3][] | {phase, library: (.library // "" | split("/")[-1]), a_ns, b_ns, delta_ns}]}'

setup() {
    cd "$ROOT/tests/fixtures" || return
}

# each_comparison WHICH FILTER [OPTION]...: what the filter picks from the figures is as released.
each_comparison() {
    local row operands
    while read -r row; do
        operands=$("$JQ" -r .operands <<<"$row")
        # shellcheck disable=SC2086 # several words, with patterns
        assert_equal "$operands $("$FIRSTCALL" compare -f json "${@:3}" $operands | "$JQ" -c "$FIGURES | $2")" \
            "$operands $("$JQ" -c ".figures | $2" <<<"$row")"
    done < <("$JQ" -c "select(.figures | $1)" released-comparisons.jsonl)
}

@test "--from exec --until gpu-work gives the released figures" {
    each_comparison true . --from exec --until gpu-work
}

@test "the whole wait gives the released answers" {
    each_comparison '.verdict == "slower"' \
        '[.verdict, .loader_blame, .finding, .causes[0].phase, .causes[0].library, .startup_ns]'
}

@test "the other tickets lead with the released finding, at its cost" {
    local recording id milliseconds
    while read -r recording id milliseconds; do
        assert_jq "$("$FIRSTCALL" report -f json "$recording" | "$JQ" '{summary, findings}')" \
            '.findings[0] | .id == $id and (.cost_ns / 1e6 | round) == $ms' \
            --arg id "$id" --argjson ms "$milliseconds"
    done <<'END'
jobs/gpu-sharing gpu-sharing 354
cases/async-wait/slow async-wait 244
cases/transfer-bound/slow transfer-bound 166
cases/pinned-churn/slow pinned-churn 204
jobs/pinned-churn-7 gpu-sharing 804
cases/first-launch/slow first-launch 74
END
}

@test "the figures that a comparison shows together add up, or say why not" {
    capture "$FIRSTCALL" compare v1/big-static-? vs v1/big-dynamic-?
    assert_contains "$(xargs -0 <<<"$output" | tr '\n' ' ')" \
        "B starts 312 ms slower than A, which takes 250 ms. All of the difference went to"
    assert_contains "$output" "B - A is the median over pairs of runs"
    # Each column of the table, in milliseconds, against its last row.
    sed -n '/^  phase/,/^  start-up/p' <<<"$output" | tail -n +2 | sed -E 's/ us/e-3/g; s/ ms//g; s/~//' |
        awk -F '  +' '{ for (i = 3; i <= 5; i++) left[i] += $2 == "start-up" ? -$i : $i }
            END { for (i = 3; i <= 5; i++) if (NR < 5 || left[i] ^ 2 > 1.5 ^ 2) exit 1 }'
    capture "$FIRSTCALL" compare v1/loader-static v1/loader-dynamic
    assert_contains "$output" "B starts 236 ms slower than A: 237 ms against 974 us."
    assert_lacks "$output" noise
}
