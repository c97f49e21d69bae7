#!/usr/bin/env bats
# bats file_tags=slow,unsanitized
# Open MPI over ssh, on two hosts made of namespaces. They are joined by one cable and nothing else,
# and the sshd has its own configuration and keys.

load helpers
load jobs
load dump

# on HOST COMMAND...
on() {
    nsenter --target "$(cat "$HOSTS/$1.pid")" --net --uts "${@:2}"
}

make_host() {
    unshare --net --uts sh -c 'hostname "$0" && ip link set lo up && echo $$ >"$0.pid" && exec sleep 600' \
        "$1" >/dev/null 2>&1 3>&- &
    eventually test -s "$1.pid"
}

start_hosts() {
    make_host near
    make_host far
    on near ip link add cable type veth peer name cable netns "$(cat far.pid)"
    on near sh -c 'ip address add 10.9.0.1/24 dev cable && ip link set cable up'
    on far sh -c 'ip address add 10.9.0.2/24 dev cable && ip link set cable up'
    ssh-keygen -q -t ed25519 -N '' -f host-key
    ssh-keygen -q -t ed25519 -N '' -f user-key
    echo "10.9.0.2 $(cat host-key.pub)" >known_hosts
    printf '%s\n' "IdentityFile $PWD/user-key" "IdentitiesOnly yes" "IdentityAgent none" \
        "UserKnownHostsFile $PWD/known_hosts" "BatchMode yes" >ssh_config
    printf '%s\n' "ListenAddress 10.9.0.2" "HostKey $PWD/host-key" "AuthorizedKeysFile $PWD/user-key.pub" \
        "StrictModes no" "UsePAM no" "UseDNS no" "PidFile $PWD/sshd.pid" "SetEnv HOME=$PWD" >sshd_config
    # sshd needs /run/sshd, so it gets a /run of its own.
    on far unshare --mount sh -c 'mount -t tmpfs none /run && mkdir /run/sshd && exec "$@"' - \
        "$(command -v sshd)" -f "$PWD/sshd_config" -E "$PWD/sshd.log" 3>&-
    eventually on near ssh -F ssh_config 10.9.0.2 true || fail "sshd did not start:" "$(tail sshd.log)"
    touch started
}

setup() {
    forget_launchers
    PATH=$PATH:/usr/sbin:/sbin
    HOSTS=$BATS_FILE_TMPDIR
    ((!UID)) || skip "sshd needs root"
    need sshd ssh ssh-keygen ip nsenter
    unshare --net --uts --mount true 2>/dev/null || skip "this machine allows no network namespace"
    cd "$HOSTS" || return
    [[ -e near.pid ]] || start_hosts
    [[ -e started ]]
    cd "$BATS_TEST_TMPDIR" || return
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OPTIONS=(--mca plm_rsh_agent "ssh -F $HOSTS/ssh_config" --bind-to none --host "localhost:2,10.9.0.2:2" -n 4)
}

teardown_file() {
    cat "$BATS_FILE_TMPDIR"/*.pid 2>/dev/null | xargs -r kill 2>/dev/null || true
}

# every_host_is_recorded MPIRUN
every_host_is_recorded() {
    SLOW_RANK=2 capture on near timeout 60 "$FIRSTCALL" run -o out -- "$1" "${OPTIONS[@]}" -x SLOW_RANK "$SAMPLES/straggler"
    assert_status 0
    # On a busy machine, ssh may cost more than the straggler.
    report_json out
    assert_jq report.json '.job.ranks.rank == [0, 1, 2, 3], any(.findings[]; .id == "straggler" and (.evidence | startswith("Rank 2 on far")))'
    assert_jq report.json '.job | [.hosts[.ranks.host[]].name] == ["near", "near", "far", "far"]'
    assert_jq report.json '[.processes[].mode] | unique | length == 1'
    on near timeout 60 "$FIRSTCALL" run -q -o sampled -- "$1" "${OPTIONS[@]}" "$CLIENT" sleep=300
    assert_ranks_sampled sampled near far
}

@test "firstcall run -- mpirun records and samples every host" {
    need mpirun.openmpi
    every_host_is_recorded mpirun.openmpi
}

@test "the same with Open MPI 5" {
    local folder
    folder=$("$ROOT/scripts/fetch" conda openmpi=5.0.11) || skip "Open MPI 5 cannot be fetched"
    every_host_is_recorded "$folder/bin/mpirun"
}

@test "the same with MPICH, inside a script" {
    need mpirun.mpich
    printf '#!/bin/sh\nexec ssh -F %s "$@"\n' "$HOSTS/ssh_config" >ssh
    chmod +x ssh
    # shellcheck disable=SC2016
    capture on near timeout 60 "$FIRSTCALL" run -q -o out -- sh -c '"$@"; exit $?' - \
        mpirun.mpich -launcher-exec "$PWD/ssh" -iface cable -hosts localhost:2,10.9.0.2:2 -n 4 "$CLIENT" sleep=300
    assert_status 0
    assert_ranks_sampled out near far
}

# site_agent DAEMON: a launch agent that leaves a mark.
site_agent() {
    printf '#!/bin/sh\ntouch %s/agent-ran\nexec %s "$@"\n' "$PWD" "$1" >agent
    chmod +x agent
    mkdir -p .openmpi .prte
    export HOME=$PWD
}

# assert_wrapped COMMAND...: the agent ran, and its host was recorded.
assert_wrapped() {
    rm -rf out agent-ran
    capture on near timeout 60 "$FIRSTCALL" run -q -o out -- "$@" "${OPTIONS[@]}" "$CLIENT"
    assert_status 0
    [[ -e agent-ran ]]
    report_json out
    assert_jq report.json '.job.ranks.rank == [0, 1, 2, 3]'
}

@test "a site's launch agent is wrapped, wherever it is set, and from within a script too" {
    need mpirun.openmpi
    site_agent orted
    assert_wrapped mpirun.openmpi --mca orte_launch_agent "$PWD/agent"
    # shellcheck disable=SC2016
    assert_wrapped sh -c 'export OMPI_MCA_orte_launch_agent=$PWD/agent; mpirun.openmpi "$@"; exit $?' -
    echo "  orte_launch_agent = $PWD/agent " >.openmpi/mca-params.conf
    assert_wrapped mpirun.openmpi
}

@test "so is one of Open MPI 5's" {
    local folder
    folder=$("$ROOT/scripts/fetch" conda openmpi=5.0.11) || skip "Open MPI 5 cannot be fetched"
    site_agent "$folder/bin/prted"
    echo "prte_launch_agent=$PWD/agent" >.prte/mca-params.conf
    assert_wrapped "$folder/bin/mpirun"
}

@test "an agent in a file that firstcall does not read is left as it is" {
    need mpirun.openmpi
    site_agent orted
    echo "orte_launch_agent = $PWD/agent" >own.conf
    OMPI_MCA_mca_base_param_files=$PWD/own.conf on near timeout 60 "$FIRSTCALL" run -q -o out -- \
        mpirun.openmpi "${OPTIONS[@]}" "$CLIENT"
    [[ -e agent-ran ]]
}

@test "a list of variables to pass on still works, and so does a sample of the ranks" {
    need mpirun.openmpi
    OMPI_MCA_mca_base_env_list=WORD=passed capture on near timeout 60 "$FIRSTCALL" run -q --ranks '0, 3' -o out -- \
        mpirun.openmpi "${OPTIONS[@]}" printenv WORD
    assert_equal "$status $(xargs <<<"$output") $stderr" "0 passed passed passed passed "
    report_json out
    assert_jq report.json '.job | .ranks.rank == [0, 3] and .missing_count == 0'
}

@test "where the other host is out of reach, the report says what to type, and that works" {
    need mpirun.openmpi
    LD_PRELOAD=libm.so.6 on near timeout 60 "$FIRSTCALL" run -q -o out -- mpirun.openmpi "${OPTIONS[@]}" "$CLIENT"
    report_json out
    assert_jq report.json '.job.missing_ranks == [2, 3] and any(.notes[]; contains("after mpirun"))'
    LD_PRELOAD=libm.so.6 on near timeout 60 mpirun.openmpi "${OPTIONS[@]}" "$FIRSTCALL" run -q -o after -- "$CLIENT"
    report_json after
    assert_jq report.json '.job.ranks.rank == [0, 1, 2, 3]'
}
