#!/usr/bin/env bats
# A real Slurm of two nodes, with the recipes in site/. Its daemons have their own configuration and
# key, and a network of their own that holds only loopback.
# bats file_tags=slow,timed,unsanitized

load helpers
load jobs
load dump

write_configuration() {
    cat >slurm.conf <<CONFIGURATION
ClusterName=firstcall
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool-%n
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd-%n.pid
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd-%n.log
PlugStackConfig=$PWD/plugstack.conf
MailProg=/bin/true
ProctrackType=proctrack/pgid
TaskPlugin=task/none
TaskProlog=$PWD/task-prolog
Epilog=$PWD/epilog
MpiDefault=none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=node1 NodeHostname=node1 NodeAddr=127.0.0.1 Port=7001 CPUs=2
NodeName=node2 NodeHostname=far.example NodeAddr=127.0.0.1 Port=7002 CPUs=2
PartitionName=all Nodes=ALL Default=YES
CONFIGURATION
    mkdir state tree local
    site_file task-prolog
    site_file epilog
    head -c 64 /dev/urandom >munge.key
    chmod 600 munge.key
}

# inside COMMAND...: runs it in the cluster's network.
inside() {
    SLURM_CONF=$CLUSTER/slurm.conf nsenter --target "$(cat "$CLUSTER/holder")" --net --uts "$@"
}

# daemon COMMAND...
daemon() {
    inside sh -c 'echo $$ >>"$0/pids"; exec "$@"' "$CLUSTER" "$@" >>daemons.log 2>&1 3>&- &
}

nodes_are_idle() {
    [[ $(inside timeout 5 sinfo -h -t idle -o %D) == 2 ]]
}

is_collected() {
    [[ $(files_in "$CLUSTER/local") == 0 ]]
}

start_cluster() {
    local node
    # getaddrinfo() takes a host that has only 127.0.0.1 to have no IPv4.
    unshare --net --uts sh -c 'ip link set lo up && ip address add 127.0.0.2/8 dev lo &&
        hostname localhost && echo $$ >holder && exec sleep 600' >/dev/null 2>&1 3>&- &
    write_configuration
    eventually test -s holder
    daemon munged -F --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" \
        --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed"
    eventually test -S munge.socket
    daemon slurmctld -D
    # Slurm's name for a node need not be the node's own.
    for node in node1:node1 node2:far.example; do
        daemon unshare --uts sh -c 'hostname "${0#*:}" && exec slurmd -D -N "${0%:*}"' $node
    done
    eventually nodes_are_idle || fail "Slurm did not start:" "$(tail -n 5 ./*.log)"
    touch started
}

# Prints why this machine cannot have the cluster, if it cannot.
obstacle() {
    local command
    for command in slurmctld slurmd srun munged unshare nsenter ip; do
        command -v $command >/dev/null || { echo "$command is not installed (scripts/deps daemons)" && return; }
    done
    ((!UID)) || { echo "slurmd needs root" && return; }
    unshare --net --uts true 2>/dev/null || echo "this machine allows no network namespace"
}

setup() {
    forget_launchers
    PATH=$BUILD/bin:$PATH:/usr/sbin:/sbin
    CLUSTER=$BATS_FILE_TMPDIR
    local why
    why=$(obstacle)
    [[ ! $why ]] || skip "$why"
    cd "$CLUSTER" || return
    [[ -e slurm.conf ]] || start_cluster
    [[ -e started ]]
    cd "$BATS_TEST_TMPDIR" || return
    export SLOW_RANK=2
    eventually nodes_are_idle
    eventually is_collected
    rm -rf "$CLUSTER"/tree/*
}

teardown() {
    [[ ${FROZEN-} ]] || return 0
    fsfreeze -u "$FROZEN" 2>/dev/null || true
    umount -l "$FROZEN"
}

teardown_file() {
    cat "$BATS_FILE_TMPDIR"/{pids,holder} 2>/dev/null | xargs -r kill 2>/dev/null || true
}

# batch COMMAND...: runs a batch job to its end, with its output in `said`.
batch() {
    rm -f ended
    inside sbatch -Q -o said -N 2 -n 4 --wrap "$(printf '%q ' "$@"); echo \$? >ended"
    eventually test -s ended
}

@test "srun firstcall run gives one recording and one report, with no -o too" {
    capture inside timeout 60 srun -N 2 -n 4 firstcall run -- "$SAMPLES/straggler"
    assert_status 0
    assert_matches "$(ls)" '^firstcall-job-[0-9]+\.0$'
    assert_equal "$(grep -c 'firstcall report .*firstcall-job' <<<"$stderr")" 1
    assert_straggler firstcall-job-* 2 4
    assert_jq report.json '.job | .launcher == "Slurm" and [.hosts[].name] == ["far.example", "node1"] and
        .ranks.host == [1, 1, 0, 0] and .ranks.local_rank == [0, 1, 0, 1] and .slowest_ranks[0].host == "far.example"'
}

@test "firstcall run -- srun in a batch script leaves out srun, though Slurm calls it task 0" {
    batch firstcall run -o out -- srun "$SAMPLES/straggler"
    assert_equal "$(cat ended) $(grep -c '^More: firstcall report' said)" "0 1"
    assert_straggler out 2 4
    assert_jq report.json 'any(.job.helpers[]; .exe | endswith("/srun"))'
}

@test "firstcall run -- srun samples every rank on every node, from a job script too" {
    capture inside timeout 60 firstcall run -o typed -- srun -N 2 -n 4 "$CLIENT" sleep=300 free
    assert_status 0
    assert_contains "$stderr" "sleeping in delay (client-13)"
    assert_lacks "$stderr" "also holds"
    assert_ranks_sampled typed node1 far.example
    batch firstcall run -q -o script --spool "$PWD/spool" -- bash -c '"$@"; exit $?' - srun "$CLIENT" sleep=300 free
    assert_ranks_sampled script node1 far.example
    assert_equal "$(files_in spool)" 0
}

@test "so does mpirun in a batch job, whose daemons are Slurm's tasks" {
    need mpirun.openmpi
    confine_mpi
    batch firstcall run -q -o out -- mpirun.openmpi --bind-to none -n 4 "$CLIENT" sleep=300 free
    assert_ranks_sampled out node1 far.example
    report_json --rank 3 out
    assert_jq report.json '.processes[0].rank == 3, any(.wait.shares[]; .phase == "blocked" and .ns > 200e6)'
    need mpirun.mpich
    HYDRA_LAUNCHER=slurm batch firstcall run -q -o mpich -- mpirun.mpich -n 4 "$CLIENT" sleep=300 free
    assert_ranks_sampled mpich node1 far.example
}

@test "a rank that is given a launcher keeps its name, arguments, input, variables and fate" {
    printf '%s\n' '#!/bin/sh -e' 'cat /proc/$$/comm -' 'echo "$0 [$1] [$2] $LD_LIBRARY_PATH $LD_OTHER $((SLURM_TASK_PID - $$))"' \
        'ls /proc/$$/fd' 'grep SigIgn /proc/$$/status' 'kill -USR1 $$' >rank.sh
    chmod +x rank.sh
    local job=(env LD_LIBRARY_PATH=/nowhere LD_OTHER=1 srun -n 1 ./rank.sh '' 'a b') alone
    capture inside timeout 60 "${job[@]}" <<<input
    alone="$status $output ${stderr##*:}"
    assert_contains "$alone" "[] [a b] /nowhere 1 0"
    capture inside timeout 60 firstcall run -q -o out -- "${job[@]}" <<<input
    assert_equal "$status $output ${stderr##*:}" "$alone"
    dumped_in out 'any(.[]; .facts.joined == "1")'
}

@test "where firstcall cannot start on a node, the ranks run and are recorded all the same" {
    cc -x c - -o busy <<<$'#include <time.h>\nint main(void) { while (clock() < CLOCKS_PER_SEC / 2); }'
    capture inside timeout 60 firstcall run -q -o out -- env FIRSTCALL_LAUNCHER=/bin/false srun -N 2 -n 2 ./busy
    assert_equal "$status $stderr" "0 "
    report_json out
    assert_jq report.json '.job.ranks.rank == [0, 1]'
    dumped_in out 'all(.[]; .facts.joined == null)'
    assert_contains "$(report_text out)" 'put `firstcall run --` after srun'
}

@test "in preload mode the first line says what to type for samples of the ranks" {
    capture inside timeout 60 firstcall run -m preload -o out -- srun -n 2 "$CLIENT"
    assert_contains "${stderr%%$'\n'*}" "to sample them, type: srun [OPTION]... firstcall run -- PROGRAM"
}

@test "--stop-after-startup before srun ends every rank, and keeps their samples" {
    capture inside timeout 60 firstcall run -o out --until 2s --stop-after-startup -- srun -N 2 -n 2 "$CLIENT" free sleep=100000
    assert_status 0
    eventually nodes_are_idle
    dumped_in out '[.[].sampled[] | select(.program == "client-13" and .samples != []) | .tid] | unique | length == 2'
    report_json out
    assert_jq report.json '.summary | test("killed|did not finish|cut short") | not'
}

# pastes: straggler late-rank
@test "a host whose ranks are all slow gets the flag that avoids it" {
    printf '#!/bin/sh\n[ "$SLURMD_NODENAME" = node1 ] || export SLOW_RANK=$SLURM_PROCID\nexec %s\n' "$SAMPLES/straggler" >program
    chmod +x program
    inside timeout 60 srun -N 2 -n 2 firstcall run -q -o out -- ./program
    assert_straggler out 1 2
    assert_jq report.json '.findings[0].command == "--exclude=node2"'
    inside timeout 60 bash -c "srun $("$JQ" -r '.findings[0].command' report.json) -n 2 firstcall run -q -o cured -- ./program"
    report_json cured
    assert_jq report.json '[.job.hosts[].name] == ["node1"] and all(.findings[]; .id != "straggler")'
}

@test "under the task prolog, firstcall run -- srun reports on the program, however quick it is" {
    capture inside timeout 60 firstcall run -o out -- srun -N 2 -n 4 "$CLIENT" free
    assert_status 0
    report_json out
    assert_jq report.json '[.processes[] | [.rank, (.exe | endswith("/client-13"))]] == [range(4) | [., true]]'
    assert_jq report.json '.wait.pid == .job.ranks.pid[.job.pace_rank] and any(.wait.shares[]; .owner == "srun")'
    assert_equal "$(files_in "$CLUSTER/local") $(files_in "$CLUSTER/tree")" "0 0"
    inside timeout 60 firstcall run -q -o one -- srun -n 1 "$CLIENT"
    report_json one
    assert_jq report.json '.processes[0].exe | endswith("/client-13")'
}

@test "what a site's own prolog runs is no rank, though it takes longer than the program" {
    cp "$CLUSTER/task-prolog" kept
    sed -i "2i SLOW_RANK=\$SLURM_PROCID $SAMPLES/straggler >/dev/null" "$CLUSTER/task-prolog"
    capture inside timeout 60 firstcall run -q -o out -- srun -n 2 "$CLIENT"
    cat kept >"$CLUSTER/task-prolog"
    report_json out
    assert_jq report.json '(.job.exe | endswith("/client-13")) and any(.job.helpers[]; .exe | endswith("/straggler"))'
}

@test "no rank is missing under srun -E, or in a shell from srun --pty" {
    need script
    batch srun -E -n 2 firstcall run -q -o kept -- "$CLIENT"
    report_json kept
    assert_jq report.json '.job | .size == 2 and .missing_count == 0'
    echo "firstcall run -o typed -- $CLIENT; srun --overlap -n 2 firstcall run -q -- $CLIENT" >typed.sh
    capture inside timeout 60 script -qec 'srun -n 4 --pty sh -c "test ! -t 0 || sh typed.sh"' /dev/null </dev/null
    assert_matches "$output" "firstcall report (--details )?typed"
    assert_lacks "$output" "no recording"
    report_json firstcall-job-*.1
    assert_jq report.json '.job.ranks.rank == [0, 1]'
}

@test "--job takes a task of an array" {
    local id
    id=$(inside sbatch --parsable -o /dev/null --array 2-3 -n 2 \
        --wrap "srun firstcall run -q -o out -- $CLIENT sleep=\$SLURM_ARRAY_TASK_ID; touch ended.\$SLURM_ARRAY_TASK_ID")
    eventually test -e ended.2 -a -e ended.3
    report_json --job "${id}_2" out
    assert_jq report.json '.job.command[1] == "sleep=2"'
}

@test "the batch recipe records, reports and bundles, with a sample and a spool" {
    FIRSTCALL_RANKS=0-2 FIRSTCALL_SPOOL=$PWD/spool inside sbatch -Q -o said -N 2 -n 4 \
        "$ROOT/site/record.sbatch" "$SAMPLES/straggler"
    eventually grep -q 'are replaced' said
    assert_contains "$(tr -s ' \n' ' ' <said)" "for rank 2 on far.example, in constructors in libfabric.so"
    report_json firstcall-*.tar.gz
    assert_jq report.json '.job.ranks.rank == [0, 1, 2] and .job.missing_count == 0 and (.job.slowest_ranks[0].host | test("^host[0-9]$"))'
    refute grep -aE 'node2|far\.example' <(gzip -dc firstcall-*.tar.gz)
}

@test "the task prolog keeps only slow starts, silently, the epilog collects them, and the tree ranks them" {
    for slow in 1 9 2; do
        SLOW_RANK=$slow capture inside timeout 60 srun -Q -N 2 -n 4 "$SAMPLES/straggler"
        assert_equal "$status $stderr" "0 "
    done
    eventually is_collected
    report_json "$CLUSTER/tree"
    assert_jq report.json '.survey | (.programs[0].exe | endswith("/straggler")) and
        (.findings[0] | .job_count == 2 and (.library | endswith("/libfabric.so")))'
    (($(files_in "$CLUSTER/tree") < 12))
}

@test "while the tree's file server hangs, jobs run and nodes are released, and no file is lost" {
    need fsfreeze mkfs.ext4
    truncate -s 16M image
    mkfs.ext4 -q image
    mount -o loop image "$CLUSTER/tree" || skip "this machine mounts no loop device"
    FROZEN=$CLUSTER/tree
    fsfreeze -f "$FROZEN"
    for _ in 1 2; do
        SLOW_RANK=0 inside timeout 30 srun -Q -N 2 -n 4 "$SAMPLES/straggler" 3>&-
        eventually nodes_are_idle
    done
    local waiting
    waiting=$(files_in "$CLUSTER/local")
    ((waiting >= 2))
    fsfreeze -u "$FROZEN"
    eventually is_collected
    assert_equal "$(files_in "$CLUSTER/tree")" "$waiting"
}

@test "tasks on nodes with no spool get their files to the recording, and run on while it is frozen" {
    need mkfs.ext4 fsfreeze
    truncate -s 32M image
    mkfs.ext4 -q image
    mount -o loop image "$CLUSTER/tree" || skip "this machine mounts no loop device"
    FROZEN=$CLUSTER/tree
    # The nodes here share /tmp, so the launcher's spool is made useless to them.
    # shellcheck disable=SC2016
    local mode job=(sh -c 'chown nobody "${FIRSTCALL_COURIER%%:*}" && exec srun -Q -N 2 -n 4 "$0" free' "$CLIENT")
    for mode in audit preload; do
        inside timeout 60 "$FIRSTCALL" run -q -m $mode -o "$FROZEN/$mode" -- "${job[@]}" 3>&-
        report_json "$FROZEN/$mode"
        assert_jq report.json '.job.ranks.rank == [0, 1, 2, 3], ([.processes[] | select(.rank != null) | .complete] | all)'
    done
    eventually nodes_are_idle
    fsfreeze -f "$FROZEN"
    capture inside timeout 60 "$FIRSTCALL" run -q -o "$FROZEN/late" -- srun -Q -N 2 -n 4 "$CLIENT" free
    assert_equal "$status $(xargs <<<"$output")" "0 done done done done"
    assert_contains "$stderr" "does not answer"
    fsfreeze -u "$FROZEN"
    eventually test ! -e "$(sed -n 's/.*waits in \(.*\), since.*/\1/p' <<<"$stderr")"
    report_json "$FROZEN/late"
    assert_jq report.json '.job.ranks.rank == [0, 1, 2, 3]'
}

@test "sbcast sends an image to the nodes that cannot mount it, and each unpacks it once" {
    need mksquashfs unsquashfs
    mkdir -p software/lib scratch
    echo packed >software/lib/word
    firstcall run -q -o recording -- true
    firstcall image -o packed --with software recording
    capture inside env TMPDIR="$PWD/scratch" FIRSTCALL_IMAGE_WAYS=copy timeout 60 srun -N 2 -n 4 packed/run sh -c \
        'echo $SLURMD_NODENAME $(stat -f -c %T software) $(cat software/lib/word) $(readlink /proc/self/ns/user); sleep 2'
    assert_equal "$status$stderr" 0
    assert_equal "$(sort <<<"$output" | uniq -c | awk '{ print $1, $2, $3, $4 }' | xargs)" "2 node1 tmpfs packed 2 node2 tmpfs packed"
    assert_contains "$(cat "$CLUSTER"/slurmd-node2.log)" "sbcast"
    assert_equal "$(ls -A scratch)" ""
}
