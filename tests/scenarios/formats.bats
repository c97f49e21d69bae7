#!/usr/bin/env bats
# --format markdown and --format csv, read back by other people's parsers.

load helpers
load outputs

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    "$FIRSTCALL" run -q -o a -- "$FAKES/client-kernels" free launch
    slow_when_eager "$FIRSTCALL" run -q -o b -- "$FAKES/client-kernels" free launch
    record_tree
    echo 'int f;' | cc -shared -nostdlib -x c - -o small.so
}

setup() {
    need python3
    cd "$BATS_FILE_TMPDIR" || return
}

# rows COMMAND ARGUMENT...: its CSV as a JSON array of objects, if the table is rectangular.
rows() {
    "$FIRSTCALL" "$1" --format csv "${@:2}" | python3 -c '
import csv, json, sys
header, *rows = csv.reader(sys.stdin, strict=True)
assert len(set(header)) == len(header) and all(len(row) == len(header) for row in rows)
cell = lambda text: int(text) if text.lstrip("-").isdigit() else text or None
json.dump([dict(zip(header, map(cell, row))) for row in rows], sys.stdout)'
}

@test "markdown: the answer, the budget and the fix, with the command inside its finding" {
    need cmark-gfm
    html=$("$FIRSTCALL" report --details --keep-arguments --format markdown b | cmark-gfm --extension table | tr -d '\n')
    assert_matches "$html" '^<p><strong>About [^<]+ start went to [^<]+</strong></p><table>'
    assert_matches "$html" '<td>device-code load</td><td align="right">[0-9.]+ m?s</td>'
    assert_matches "$html" '<ol><li><p>eager-device-code .*<pre><code>CUDA_MODULE_LOADING=LAZY [^<]*</code></pre><p>That saves up to [0-9.]+ m?s[^<]*</p></li>'
    assert_contains "$html" '<h3>About this run</h3><ul><li>'
}

@test "markdown: a command line cannot begin with a ticket system's command" {
    "$FIRSTCALL" run -q -o "$BATS_TEST_TMPDIR/true" -- /bin/true
    assert_contains "$("$FIRSTCALL" report --details -f markdown "$BATS_TEST_TMPDIR/true")" '- `/bin/true`'
}

@test "markdown: a quoted command is one code span" {
    assert_contains "$("$FIRSTCALL" inspect -f markdown /bin/true)" ' `firstcall run` measures'
}

@test "markdown: hostile names stay text" {
    need cmark-gfm
    python3 "$BATS_TEST_DIRNAME/formats/hostile.py" markdown "$FIRSTCALL" "$PWD/small.so" "$BATS_TEST_TMPDIR"
}

@test "csv: hostile names stay text" {
    python3 "$BATS_TEST_DIRNAME/formats/hostile.py" csv "$FIRSTCALL" "$PWD/small.so" "$BATS_TEST_TMPDIR"
}

@test "csv: a report has the JSON's figures, and its shares add up to start-up" {
    table=$(rows report b)
    json=$("$FIRSTCALL" report -f json b)
    assert_jq "$table" '
        def of($kind): map(select(.kind == $kind));
        $json.processes[0] as $process |
        (of("startup") | map(.wall_ns)) == [$process.startup_ns],
        (of("share") | map(.wall_ns) | add) == $process.startup_ns,
        (of("share") | all(.pid == $process.pid and .rank == null)),
        (of("library") | map([.library, .init_ns])) == ($process.libraries | map([.path, .init_ns])),
        (of("call") | map([.name, .first_ns])) == ($process.calls | map([.name, .first_ns])),
        (of("finding") | map([.name, .cost_ns])) == ($json.findings | map([.id, .cost_ns])),
        of("finding")[0].name == "eager-device-code"' --argjson json "$json"
}

@test "csv: a saving in a comparison is a negative number, not guarded text" {
    assert_jq "$(rows compare b a)" '
        .[0].kind == "startup", .[0].verdict == "faster", .[0].delta_ns == .[0].b_ns - .[0].a_ns,
        (map(select(.kind == "cause")) | .[0].delta_ns < -50000000)'
}

@test "csv: a job has a row for each rank, whose phases add up, and names the odd ones" {
    assert_jq "$(rows report tree/odd)" '
        def of($kind): map(select(.kind == $kind));
        (of("startup") | map([.rank_count, .min_ns, .max_ns])) == [[5, $job.wait.total.min_ns, $job.wait.total.max_ns]],
        (of("rank") | map([.rank, .pid, .startup_ns]) | transpose) == ($job.ranks | [.rank, .pid, .startup_ns]),
        (of("rank") | all(.host == $job.hosts[0].name)),
        (of("rank")[:4][] | del(.startup_ns, .no_cpu_ns) | .wait_ns * 2 == ([to_entries[] | select(.key | endswith("_ns")).value] | add)),
        of("rank")[3].constructors_ns > 790000000,
        (of("missing") | map(.rank)) == [5],
        (of("stuck") | map([.rank, .name])) == [[4, $job.stuck[0].where]],
        (of("gpu") | map(.rank)) == [0, 1, 2, 3]' \
        --argjson job "$("$FIRSTCALL" report -f json tree/odd | "$JQ" .job)"
}

@test "csv: a job has a column for every phase" {
    header=,$("$FIRSTCALL" report -f csv tree/small | sed -n 1p),
    for phase in $("$JQ" -r '.["$defs"].phase.examples[]' "$ROOT/schemas/common.schema.json"); do
        assert_contains "$header" ",${phase//-/_}_ns,"
    done
}

@test "csv: a tree's jobs add up to its total" {
    assert_jq "$(rows report tree)" '.[0].kind == "all", .[0].job_count == 2,
        (map(select(.kind == "job").node_ns) | length == 2, add > 790000000),
        (map(select(.kind == "job").node_ns) | add) == .[0].node_ns'
}

@test "csv: a comparison of jobs has their scaling, and one of many runs has each run" {
    assert_jq "$(rows compare tree/small tree/odd)" \
        'map(select(.kind == "scaling")) | length > 0, all(.a_ranks == 2 and .phase != null)'
    fixtures=$ROOT/tests/fixtures/v1
    assert_jq "$(rows compare "$fixtures"/big-static-? vs "$fixtures"/big-dynamic-?)" '
        (map(select(.kind == "run-b").b_ns) | sort | [length, .[2]]) == [5, .[0].b_ns],
        (.[0] | .delta_low_ns < .delta_ns and .delta_ns < .delta_high_ns)'
}

@test "csv: try has a row for each remedy" {
    assert_jq "$(slow_when_eager rows try --runs 5 -- "$FAKES/client-kernels" free launch)" '
        .[0].kind == "startup", .[0].baseline_ns > 100000000,
        (map(select(.kind == "remedy"))[0] | .name == "eager-device-code", .saved_ns > 0, .predicted_ns > 0)'
}

@test "csv: inspect has a row for each library, with its architectures" {
    assert_jq "$(rows inspect "$FAKES/client-kernels")" '
        .[0].library == $program,
        (map(select(.name == "libkernels.so")) | map([.kind, .cubin_archs, .needed_by])) ==
            [["library", "sm_90", $program]]' --arg program "$FAKES/client-kernels"
}
