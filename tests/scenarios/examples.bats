#!/usr/bin/env bats
# Every example of the manual runs, and prints what the manual shows. Other files test the real
# launchers and container runtimes; here a stand-in runs the command on this host.
# image.md needs a file server, and image.bats has one.
# bats file_tags=slow,unsanitized
# shellcheck disable=SC2016 # the stand-ins' own variables, and Markdown's backticks
load helpers

pages() {
    find "$ROOT/docs" -name '*.md' ! -name image.md | sort
}

# stand_in FILE LINE
stand_in() {
    printf '#!/bin/bash\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

# The files that the examples name. ./app is slow for a library that it never uses.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mkdir bin lib old new
    cp "$SAMPLES/unused-library" app
    cp "$SAMPLES/unused-library-cured" app-static
    cp "$SAMPLES/lib/libtables.so" lib
    cp "$FAKES/libkernels-ptx.so" libsolver.so
    cp "$ROOT/site/record.sbatch" .
    ln -s ../app old/app
    ln -s ../app-static new/app
    ln -s "$ROOT"/tests/fixtures/{cases,corpus,jobs,v1} .
    sed -n '/^    causes:/,/^[^ ]/s/^    //p' "$ROOT/docs/causes.md" >new.yaml
    stand_in job.sh ./app
    stand_in serve './app; echo ready'
    stand_in bin/python ./app
    stand_in bin/sbatch 'while [[ $1 == -* ]]; do shift; done; SLURM_JOB_ID=1 exec bash "$@"'
    stand_in bin/srun 'while [[ $1 == -* ]]; do shift 2; done; exec "$@"'
    stand_in bin/apptainer 'exec "${@: -2}"'
    cp bin/srun bin/mpirun
    for name in slow slow-1 slow-2 dynamic job; do "$FIRSTCALL" run -q -o $name -- ./app >/dev/null; done
    for name in fast fast-1 fast-2 static; do "$FIRSTCALL" run -q -o $name -- ./app-static >/dev/null; done
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
    export PATH=$PWD/bin:$BUILD/bin:$PATH FIRSTCALL_SHIM=$SHIM
}

# plain COMMAND: standard input without its layout, and without figures if the command measures anew.
plain() {
    if [[ $1 == *' -- '* ]]; then sed -E 's/[0-9.]+( (us|ms|s)\b)?/N/g'; else cat; fi | tr -s ' \n' ' '
}

@test "the output that the manual shows is what the command prints" {
    checked=0
    while IFS= read -r line; do
        if [[ $line == '$ '* ]]; then
            command=${line#$ }
            real=$(bash -c "$command" 2>&1 </dev/null 3>&- | plain "$command")
        elif [[ $line != ... ]]; then
            shown=$(plain "$command" <<<"$line")
            shown=${shown# }
            assert_contains "$real" "${shown% }"
            checked=$((checked + 1))
        fi
    done < <(pages | xargs -d '\n' sed -sn '/^    \$ /,/^[^ ]/s/^    //p')
    ((checked > 40))
}

@test "every command to type succeeds" {
    mapfile -t lines < <(pages | xargs -d '\n' sed -sEn -e '/^    \$ /,/^[^ ]/d' -e '/\[OPTION]|BUNDLE/d' \
        -e 's/^    (([^ ]+ )*firstcall [a-z].*|(sbatch|gzip|LD_PRELOAD=).*)/\1/p' \
        -e 's/^\|.*`(firstcall [a-z]+ [^`]+)`.*/\1/p' | awk '!/firstcall image/ && !seen[$0]++')
    ((${#lines[@]} > 40))
    for line in "${lines[@]}"; do
        # Two commands that differ in nothing would otherwise be run for a minute.
        [[ $line != *--exec* && $line != *' try '* ]] || line=$(sed -E 's/compare|try/& --runs 2/' <<<"$line")
        capture bash -o pipefail -c "$line" </dev/null
        assert_status 0 || fail "from: $line"
    done
}

@test "the file of causes that the manual shows is sound" {
    assert_jq "$(FIRSTCALL_CAUSES=new.yaml firstcall doctor -f json)" \
        'any(.checks[]; .status == "ok" and (.detail | contains("new.yaml has 1 cause")))'
}

@test "the site guide's line expires old recordings, and nothing else" {
    mkdir -p tree/1000/{old,new} tree/1001
    touch tree/1000/{old,new}/a.fcr
    touch -d '40 days ago' tree/1000/old/a.fcr tree/1001
    bash -c "$(sed -n 's,^    find /shared/firstcall,find tree,p' "$ROOT/docs/site.md")"
    assert_equal "$(find tree -type f)" tree/1000/new/a.fcr
    [[ -d tree/1001 ]]
}

@test "every column of CSV is a key of the schemas, a phase, or in the manual" {
    columns=$(for command in 'report slow' 'report jobs' 'report jobs/straggler' 'compare fast slow' 'inspect app'; do
        # shellcheck disable=SC2086 # several words
        firstcall $command -f csv | sed -n 1p
    done | tr -d '\r' | tr , '\n' | sort -u)
    assert_contains "$columns" wall_ns
    for column in $columns; do
        phase=${column%_ns}
        grep -q "\"$column\"" "$ROOT"/schemas/*.json || grep -q "\`$column\`" "$ROOT/docs/formats.md" ||
            grep -q "\`${phase//_/-}\`" "$ROOT/docs/method.md" || missing+=" $column"
    done
    assert_equal "${missing-}" ""
}

@test "Java's time is one lump, as triage.md says, though its runtime is under lib or lib64" {
    for folder in lib lib64; do
        mkdir -p "jdk/$folder/server"
        echo '#include <time.h>
            void interpret(void) { while (clock() < CLOCKS_PER_SEC / 2) for (volatile int i = 0; i < 1000000; i++); }' |
            cc -shared -fPIC -x c - -o "jdk/$folder/server/libjvm.so"
        echo 'void interpret(void); int main(void) { interpret(); }' |
            cc -x c - -L "jdk/$folder/server" -ljvm "-Wl,-rpath,$PWD/jdk/$folder/server" -o jdk/java
        record java -- jdk/java
        assert_jq java.json '.findings[0].cause == "java-code"'
    done
}
