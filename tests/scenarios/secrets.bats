#!/usr/bin/env bats
# A secret in a command line reaches no recording unless it was typed, and nothing that is passed on.

load helpers
load mount

OLD=$ROOT/tests/fixtures/v2/whole-arguments

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    umask 022
    RANDOM=${SEED:-19}
    mkdir bin
    # The allow-list goes by a program's name, so these need not be the real ones.
    for name in tool python3 perl node julia R Rscript ruby; do
        cp /bin/true bin/$name
    done
    PATH=$PWD/bin:$PATH
    touch job.py
}

teardown() {
    unmount_all
}

# Sets SECRET to one in some usual alphabet. All hold the mark that leaks() looks for.
draw_secret() {
    local forms=(s3cr37 hf_Ks3cr37Zq eyJh.s3cr37.c2ln wJal/s3cr37+K7= "pass s3cr37 word" s3cr37@x:y
        $'-----BEGIN\ns3cr37' -s3cr37 --s3cr37 0s3cr37)
    SECRET=${forms[RANDOM % ${#forms[@]}]}
}

# Sets WORDS to a command with a secret in a random place and spelling.
draw_command() {
    local programs=(tool python3 perl node julia R Rscript ruby) harmless=(job.py -u -v --quiet -- - run -s --args)
    local spellings=(@ "--token @" --token=@ --token@ -p@ "-p @" -uc@ "-c @" "-e @" "--eval @" -m=@ "-X @"
        "-o @" -DKEY=@ KEY=@ https://me:@/path +@ "--file=job.py --args @") part count
    draw_secret
    WORDS=("${programs[RANDOM % ${#programs[@]}]}")
    for ((count = RANDOM % 3; count; count--)); do
        WORDS+=("${harmless[RANDOM % ${#harmless[@]}]}")
    done
    for part in ${spellings[RANDOM % ${#spellings[@]}]}; do
        WORDS+=("${part/@/$SECRET}")
    done
    ((RANDOM % 2)) || WORDS+=("${harmless[RANDOM % ${#harmless[@]}]}")
}

# leaks FILE...: prints the places where the mark is.
leaks() {
    gzip -dcf "$@" | grep -aoE '.{0,30}(s3cr37|hush-hush).{0,10}' || true
}

# pass_on RECORDING [OPTION]...: writes all that is made to be passed on into out/.
pass_on() {
    mkdir -p out
    for format in html markdown trace; do
        "$FIRSTCALL" report --all --details -f $format -o out/report.$format "$@"
        "$FIRSTCALL" compare --details -f $format -o out/compare.$format "$1" "$@"
    done
    "$FIRSTCALL" bundle -o out/bundle.tgz "$@" >/dev/null
}

commands_in() {
    "$FIRSTCALL" report -f json "$1" | "$JQ" -r '.processes[].command | join(" ")'
}

@test "no spelling of a secret that a script hands to a child is recorded" {
    # Under timeout, since a brief program that a shell runs again and again leaves no file.
    for _ in {1..250}; do
        draw_command
        printf '%q ' timeout 60 "${WORDS[@]}"
        echo
    done >job.sh
    cat >>job.sh <<'SCRIPT'
echo : | bash -s s3cr37
echo : | sh -s -- s3cr37
bash -euo pipefail -c ': s3cr37' s3cr37
(exec -a s3cr37 tool)
(exec -a 'worker --token=/s3cr37' tool)
(exec './tool --token s3cr37')
env s3cr37
env KEY=s3cr37 tool
timeout 5 tool --token --hush-hush -p --hush-hush=x --verbose --token --hush-hush
timeout 5 'tool s3cr37'
true
SCRIPT
    "$FIRSTCALL" run -q -o run -- bash job.sh 2>/dev/null
    FIRSTCALL_TREE=$PWD/tree LD_PRELOAD=$SHIM bash job.sh --token=s3cr37 2>/dev/null
    shopt -s globstar
    local run=(run/*.fcr) tree=(tree/**/*.fcr)
    ((${#run[@]} > 250 && ${#tree[@]} > 250))
    assert_equal "$(leaks "${run[@]}" "${tree[@]}")" ""
}

@test "a secret that a program tries as a file's name, on a slow server, is not recorded" {
    mount_cold disk "$PWD/shared" -d 30000 -n
    # shellcheck disable=SC2016
    printf '%s\n' 'cd shared' 'for name in "$1" "${2#*=}" "$PWD/cache-$1" "$URL" plain-name; do' \
        '[ -e "$name" ] || [ -e "$name" ] || [ -e "$name" ]' 'done' '"curl -H $TOKEN"/x 2>/dev/null' >tries.sh
    echo 'sh tries.sh hf_Ks3cr37Zq --key=wJal/s3cr37+K7=' >job.sh
    URL=https://me:s3cr37@host/x TOKEN=s3cr37 "$FIRSTCALL" run -q -o run -- sh job.sh || true
    assert_equal "$(leaks run/*)" ""
    grep -qa shared/plain-name run/*
    grep -qa 'shared/cache-\.\.\.' run/*
}

@test "no spelling of a secret that was typed is passed on" {
    for round in {1..25}; do
        draw_command
        "$FIRSTCALL" run -q --no-sample -o "run$round" -- "${WORDS[@]}"
        pass_on "run$round"
        assert_equal "${WORDS[*]}: $(leaks out/*)" "${WORDS[*]}: "
        assert_equal "$(commands_in "run$round")" "${WORDS[*]}"
    done
}

@test "a child keeps its program, its script or module, and the names of its options" {
    printf '#!/bin/sh\n' >bin/wrapper
    chmod +x bin/wrapper
    cp bin/wrapper script
    while IFS='|' read -r typed expected; do
        rm -rf run
        FIRSTCALL_OUT=run LD_PRELOAD=$SHIM $typed
        assert_equal "$(commands_in run)" "$expected"
    done <<CASES
tool --epochs 3 --lr=0.1 -j8 -np 2 data|tool --epochs ... --lr=... -j... -np ... ...
tool --token --abc --key -xyz -v --key=1 x --last|tool --token --... --... -... -v --... ... --last
python3 -u --version|python3 -u --version
python3 -u -X dev job.py --fp16 job.py|python3 -u -X ... job.py --fp16 ...
python3 -um torch.distributed.run job.py|python3 -um torch.distributed.run ...
python3 -mjson.tool|python3 -mjson.tool
python3 missing.py job.py|python3 ... ...
node --title x job.py|node --title ... job.py
bash -euo pipefail script|bash -euo ... script
bash --rcfile job.py script|bash --rcfile ... script
julia -t 4 job.py|julia -t ... job.py
wrapper shell.posix activate base|/bin/sh $PWD/bin/wrapper shell.posix activate ...
CASES
}

@test "a hidden word is never taken for a script's name" {
    printf '%s\n' 'echo sleep 0.01 | bash -s value' 'bash -euo pipefail inner.sh' true >job.sh
    echo 'sleep 0.01; true' >inner.sh
    record run -- bash job.sh
    assert_jq run.json '[.wait.shares[].owner] | index("inner.sh") and (index("...") | not)'
}

@test "--keep-arguments keeps what was typed, and the pattern of --until stays behind" {
    echo 'echo s3cr37-ready' >script
    "$FIRSTCALL" run -q --until output:s3cr37-ready -o run -- sh script --key s3cr37 >/dev/null
    pass_on run
    assert_equal "$(leaks out/*)" ""
    assert_contains "$(cat out/report.markdown)" 'sh script `--key` ...'
    assert_jq "$("$FIRSTCALL" report -f json out/bundle.tgz)" '.wait.until == "output:..."'
    assert_contains "$("$FIRSTCALL" bundle --list out/bundle.tgz | tr '\n' ' ')" "values of arguments are left out"
    "$FIRSTCALL" report --until output:s3cr37-ready -o again.md run
    pass_on run --keep-arguments
    assert_contains "$(cat out/report.markdown)" 'sh script `--key` s3cr37'
    assert_contains "$("$FIRSTCALL" bundle --list out/bundle.tgz | tr '\n' ' ')" "It has the values of arguments"
    assert_equal "$(commands_in out/bundle.tgz)" "sh script --key s3cr37"
}

@test "nothing that an older shim recorded whole is passed on, even from a damaged file" {
    assert_contains "$(leaks "$OLD"/*)" "--token=s3cr37"
    pass_on "$OLD"
    "$FIRSTCALL" bundle --redact -o out/redacted.tgz "$OLD"
    assert_equal "$(leaks out/*)" ""
    assert_contains "$(gzip -dc out/bundle.tgz | tr -cd '[:print:]')" fit.py
    cp -r "$OLD" damaged
    for file in damaged/*; do
        printf X | dd of="$file" bs=1 seek=70 conv=notrunc status=none
    done
    "$FIRSTCALL" bundle -o damaged.tgz damaged
    assert_equal "$(leaks damaged.tgz)" ""
}

@test "try and compare --exec pass on no typed value or setting" {
    local command=(KEY=s3cr37 LD_BIND_NOW=1 "$SAMPLES/bind-now" --token s3cr37)
    "$FIRSTCALL" try -n 2 -o try.html -- "${command[@]}"
    "$FIRSTCALL" compare --details -n 2 -o compare.md -e "${command[*]}" -e "tool s3cr37 >/dev/null"
    assert_equal "$(leaks try.html compare.md)" ""
    assert_contains "$(cat compare.md)" "KEY=... LD_BIND_NOW=1 "
}

@test "a reply with hidden values says where its cure goes" {
    LD_BIND_NOW=1 "$FIRSTCALL" run -q -o run -- "$SAMPLES/bind-now" --token s3cr37
    capture "$FIRSTCALL" report -f markdown run
    assert_contains "$output" "just before the program's name"
    assert_matches "$output" $'env -u LD_BIND_NOW\n'
}

@test "what is made from a recording is as private as the recording, and a log is left alone" {
    "$FIRSTCALL" run -q -o run -- tool
    pass_on run
    echo earlier | tee out/old.html target.html >job.log
    ln -s ../target.html out/link.html
    for name in old.html link.html report.json report.txt; do
        "$FIRSTCALL" report -o out/$name run
    done
    "$FIRSTCALL" report -f html run >out/redirected.html
    "$FIRSTCALL" bundle run >out/redirected.tgz
    assert_equal "$(stat -Lc %a out/* run/* | sort -u)" 600
    "$FIRSTCALL" report -f markdown run >>job.log
    assert_equal "$(stat -c %a job.log)" 644
}
