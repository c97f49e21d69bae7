#!/usr/bin/env bats
# What keeps firstcall from causing a storm, and what a site needs to leave it on: shards, samples,
# the spool, the lists, the minimum time, the tree and the module file.

load helpers
load jobs

setup() {
    forget_launchers
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    [[ ! ${hanging-} ]] || kill "$hanging" 2>/dev/null || true
}

@test "ranks from 256 on record in shards, with their launcher's file beside them" {
    for rank in 255 256 99999; do record_rank job $rank 100000 "$CLIENT"; done
    as_rank 600 100000 preloaded FIRSTCALL_OUT=job "$CLIENT"
    assert_equal "$(find job -name '*.fcr' -printf '%h\n' | sort | uniq -c | xargs)" \
        "2 job 2 job/ranks-256 1 job/ranks-512 2 job/ranks-99840"
    report_json job
    assert_jq report.json '.job.ranks.rank == [255, 256, 600, 99999] and .job.missing_count == 99996'
    assert_jq report.json '.processes[3].exit_status == 0'
}

@test "only the sampled ranks leave files, and the others are not called missing" {
    for rank in {0..8}; do
        [[ $rank == 8 ]] || as_rank "$rank" 9 "$FIRSTCALL" run -q --ranks '1, 0-:4' -o launched -- "$CLIENT" >>said
        as_rank "$rank" 9 preloaded FIRSTCALL_OUT=exported FIRSTCALL_RANKS=0-:4 "$CLIENT" >>said
    done
    assert_equal "$(grep -c 'done' said) $(files_in launched) $(files_in exported)" "17 6 3"
    report_json launched
    assert_jq report.json '.job | .ranks.rank == [0, 1, 4] and .missing_ranks == [8] and .sampled_ranks == "1, 0-:4"'
    capture as_rank 2 9 "$FIRSTCALL" run --ranks 0 -- sh -c 'exit 7'
    assert_status 7
}

@test "a bad list of ranks stops run, and by LD_PRELOAD leaves rank 0 alone to record and complain" {
    capture "$FIRSTCALL" run --ranks some -- "$CLIENT"
    assert_status 2
    for rank in 0 1; do
        as_rank $rank 2 preloaded FIRSTCALL_OUT=out FIRSTCALL_RANKS=some "$CLIENT" 2>>complaints
    done
    assert_equal "$(files_in out) $(grep -c FIRSTCALL_RANKS complaints)" "1 1"
}

@test "a slow file server's time is booked as firstcall's own" {
    need strace
    strace -o /dev/null -e trace=mkdirat -e inject=mkdirat:delay_exit=1 true || skip "strace cannot inject delays here"
    strace -o /dev/null -e trace=mkdirat -e inject=mkdirat:delay_exit=400000 \
        env LD_PRELOAD="$SHIM" FIRSTCALL_OUT=out "$CLIENT" free
    report_json out
    assert_jq report.json '.processes[0].startup.phases[0] | .phase == "firstcall" and .wall_ns >= 4e8'
}

@test "with a spool, nothing reaches the recording before the exit, and then all of it does" {
    as_rank 300 400 preloaded FIRSTCALL_OUT=out FIRSTCALL_SPOOL=spool \
        sh -c 'test ! -e out && exec sh -c "test ! -e out && exec \"$0\" free"' "$CLIENT"
    assert_equal "$(files_in spool) $(files_in out/ranks-256)" "0 3"
    report_json out
    assert_jq report.json '.processes[0] | .complete and .rank == 300 and (.exe | endswith("client-13"))'
}

@test "a hung process can be read in the spool, and run fetches what a killed one left there" {
    LD_PRELOAD=$SHIM FIRSTCALL_OUT=out FIRSTCALL_SPOOL=spool FAKE_CUDA_HANG=cuInit "$CLIENT" free 3>&- &
    hanging=$!
    hung() { [[ $(report_text spool) == *"in cuInit"* ]]; }
    eventually hung
    for size in 1 2; do
        capture as_rank 0 $size "$FIRSTCALL" run -q --spool local -o killed$size -- sh -c 'kill -9 $$'
        assert_status 137
        assert_equal "$(files_in killed$size) $(ls local)" "2 "
    done
}

@test "a spool that is of no use costs no recording, and a recording that cannot be delivered stays" {
    touch file
    preloaded FIRSTCALL_OUT=out FIRSTCALL_SPOOL=file/spool "$CLIENT"
    assert_equal "$(files_in out)" 1
    capture preloaded FIRSTCALL_OUT=file/out FIRSTCALL_SPOOL=spool "$CLIENT"
    assert_status 0
    assert_contains "$stderr" "the recording stays in $PWD/spool/"
    capture as_rank 0 2 "$FIRSTCALL" run --spool spool -o file/out -- "$CLIENT"
    assert_status 0
    assert_contains "$stderr" "the recording stays in $PWD/spool/"
    assert_equal "$(files_in spool)" 3
}

@test "include and exclude lists take names, paths and patterns" {
    ln -s "$CLIENT" nickname
    local recorded settings
    while read -r recorded settings; do
        rm -rf out
        eval "capture preloaded FIRSTCALL_OUT=out $settings ./nickname free"
        assert_equal "$settings: $(files_in out) $output$stderr" "$settings: $recorded done"
    done <<'TABLE'
1 FIRSTCALL_INCLUDE=client-13
1 FIRSTCALL_INCLUDE='python*, nick?ame'
1 FIRSTCALL_INCLUDE='/opt/*:*/fakes/*'
1 FIRSTCALL_INCLUDE= FIRSTCALL_EXCLUDE=client,13,,
0 FIRSTCALL_INCLUDE=client
0 FIRSTCALL_INCLUDE='*' FIRSTCALL_EXCLUDE='c*t*3'
0 FIRSTCALL_EXCLUDE='/*'
TABLE
    preloaded FIRSTCALL_OUT=child FIRSTCALL_EXCLUDE='*sh' sh -c '"$0"; true' "$CLIENT"
    assert_equal "$(files_in child)" 1
}

@test "sampling takes about one job in N, and all of its ranks" {
    for job in {1000..1119}; do
        for rank in 0 1; do
            SLURM_JOB_ID=$job SLURM_PROCID=$rank LD_PRELOAD=$SHIM FIRSTCALL_TREE=tree FIRSTCALL_SAMPLE=4 /bin/true
        done
    done
    local jobs
    jobs=$(find tree -mindepth 2 -type d | wc -l)
    ((jobs >= 20 && jobs <= 40))
    assert_equal "$(files_in tree)" $((2 * jobs))
}

@test "a start-up under the minimum leaves nothing, however long the program then runs" {
    export FIRSTCALL_OUT=out FIRSTCALL_MIN_MS=700
    FAKE_CUDA_DELAY=cuLaunchKernel=1 preloaded "$CLIENT" to-device launch:1500 &
    preloaded sleep 0.8
    wait $!
    [[ ! -e out ]]
}

@test "a start-up over the minimum is kept whole, before main or in CUDA" {
    export FIRSTCALL_MIN_MS=200
    as_rank 0 1 preloaded FIRSTCALL_OUT=early SLOW_RANK=0 "$SAMPLES/straggler"
    report_json early
    assert_jq report.json '.processes[0].complete and .findings[0].id == "slow-constructor"'
    preloaded FIRSTCALL_OUT=late FAKE_CUDA_DELAY=context=250 "$CLIENT" free to-device
    report_json late
    assert_jq report.json '.processes[0] | .complete and .startup.ends_at == "gpu-work" and .startup_ns > 2.5e8'
}

@test "a tree has a directory for each user and job, which the group can read" {
    umask 022
    SLURM_JOB_ID=../7 preloaded FIRSTCALL_TREE=tree "$CLIENT"
    preloaded FIRSTCALL_TREE=tree "$CLIENT"
    assert_equal "$(files_in "tree/$UID/_.._7") $(files_in "tree/$UID/$(uname -n)")" "1 1"
    assert_equal "$(find tree -mindepth 1 -printf '%y%m\n' | sort -u | xargs)" "d750 f640"
    report_json tree
    assert_jq report.json '.survey.job_count == 2'
}

@test "a tree that is of no use is silent, and nobody can plant a link in a user's place" {
    mkdir tree elsewhere
    ln -s ../elsewhere "tree/$UID"
    capture preloaded FIRSTCALL_TREE=tree "$CLIENT"
    assert_equal "$status $stderr$(ls elsewhere)" "0 "
}

@test "the epilog moves a job's files with its user's rights, for the staff alone, and tries again later" {
    ((!UID)) || skip "only root can give a file to another user"
    need setpriv flock
    chmod a+x "$PWD" "${PWD%/*}" "${PWD%/*/*}"
    site_file epilog
    install -d -m 3773 local
    as_user() { setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }
    end_job() { SLURM_JOB_UID=65534 SLURM_JOB_GID=65534 SLURM_JOB_ID=$1 ./epilog 3>&-; }
    cp "$SHIM" shim.so
    for job in 7 8 9; do
        (umask 077 && as_rank 300 400 as_user env SLURM_JOB_ID=$job LD_PRELOAD="$PWD/shim.so" FIRSTCALL_TREE=local true)
    done
    echo secret >private
    chmod 600 private
    as_user ln -s "$PWD/private" local/65534/7/link.fcr
    end_job 7
    is_set_aside() { [[ ! -e local/65534/7 ]] && flock -n local/65534 true; }
    eventually is_set_aside
    install -d -m 3773 -g 4242 tree
    end_job 8
    is_moved() { [[ $(ls local/65534) == 9 ]]; }
    eventually is_moved
    assert_equal "$(files_in tree/65534/7/ranks-256) $(files_in tree/65534/8/ranks-256) $(files_in tree)" "1 1 2"
    assert_equal "$(find tree -mindepth 1 -printf '%y%m:%U:%G\n' | sort -u | xargs)" "d2750:65534:4242 f640:65534:4242"
}

@test "run records in full at a site that filters" {
    FIRSTCALL_TREE=tree FIRSTCALL_MIN_MS=9000 FIRSTCALL_EXCLUDE='*' "$FIRSTCALL" run -q -o out -- "$CLIENT"
    report_json out
    assert_jq report.json '.processes[0].mode != "launcher"'
}

# Lays out an installed tree that has been moved from where it was built for.
install_module() {
    mkdir -p prefix/{bin,lib,share/modulefiles/firstcall}
    cp "$FIRSTCALL" prefix/bin
    cp "$SHIM" prefix/lib
    cp -r "$BUILD/share" prefix
    sed 's|@PREFIX@|/nowhere|; s|@LIBDIR@|lib|; s|@VERSION@|1.0|' "$ROOT/site/modulefile.in" \
        >prefix/share/modulefiles/firstcall/1.0
    export MODULEPATH=$PWD/prefix/share/modulefiles HOME=$PWD
}

# assert_module_works COMMAND
assert_module_works() {
    unset MANPATH
    eval "$("$1" bash load firstcall)"
    assert_matches "$MANPATH" "/prefix/share/man:+\$"
    assert_equal "$(command -v firstcall) $FIRSTCALL_SHIM" "$PWD/prefix/bin/firstcall $PWD/prefix/lib/libfirstcall.so"
    firstcall run -q -o out -- "$CLIENT"
    assert_equal "$(files_in out)" 2
    eval "$("$1" bash unload firstcall)"
    [[ ! ${FIRSTCALL_SHIM-} && ! ${MANPATH-} && $PATH != *"$PWD"* ]]
}

@test "the module file works with Environment Modules" {
    need modulecmd
    install_module
    assert_module_works modulecmd
}

@test "the module file works with Lmod" {
    local lmod=${LMOD_CMD:-/usr/share/lmod/lmod/libexec/lmod} folder
    # Debian's Lmod cannot be installed beside Environment Modules.
    if [[ ! -x $lmod ]]; then
        folder=$("$ROOT/scripts/fetch" conda lmod=8.7.25) || skip "Lmod is not installed, and cannot be fetched"
        lmod=$(find "$folder" -path '*/libexec/lmod' | head -n 1)
        PATH=$folder/bin:$PATH
    fi
    install_module
    assert_module_works "$lmod"
}
