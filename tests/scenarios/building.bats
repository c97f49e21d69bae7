#!/usr/bin/env bats
# What a build prints, and the check of the layers.
# bats file_tags=unsanitized

load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "a build step prints one short line, its command with V=1, and nothing with -s" {
    object=obj/analyzer/render/json.o
    build() { make --no-print-directory -C "$ROOT" "BUILD=$PWD/$1" "$PWD/$1/$object" CFLAGS=-O0 "${@:2}" 3>&-; }
    assert_equal "$(build short)" "building analyzer/render/"
    assert_contains "$(build long V=1)" " -c analyzer/render/json.c "
    assert_equal "$(build silent -s)" ""
    [[ -s silent/$object ]]
}

@test "a folder may include earlier layers, and neither its own layer nor later ones" {
    mkdir -p analyzer/{view,findings/job,novel} shim/{hook,cuda}
    printf '#include "%s"\n' base/text.h findings/rules.h format.h >analyzer/findings/job/fine.c
    printf '#include "%s"\n' hook/hook.h >shim/cuda/fine.c
    "$ROOT/scripts/layers"
    printf '#include "%s"\n' load/run.h render/render.h cli/output.h ../cli/output.h >analyzer/view/bad.c
    printf '#include "%s"\n' cuda/calls.h >shim/hook/bad.c
    echo >analyzer/novel/bad.c
    capture "$ROOT/scripts/layers"
    assert_status 1
    assert_equal "$(cut -d: -f1,2 <<<"$stderr" | sort | xargs)" \
        "analyzer/novel/bad.c:1 analyzer/view/bad.c:2 analyzer/view/bad.c:3 analyzer/view/bad.c:4 shim/hook/bad.c:1"
}
