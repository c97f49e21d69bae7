# For the tests of jobs, sites and bundles: ranks without a launcher, and large jobs out of one rank.
# shellcheck shell=bash disable=SC2034,SC2154 # helpers.bash sets and reads the variables

JOB_FIXTURES=$ROOT/tests/fixtures/jobs
CLIENT=$FAKES/client-13

# The tests may themselves run in a batch job, or at a site that records everything.
forget_launchers() {
    unset "${!SLURM_@}" "${!OMPI_COMM_@}" "${!PMI_@}" "${!PMIX_@}" "${!PALS_@}" "${!FLUX_@}" \
        "${!LSB_@}" "${!LSF_@}" "${!PBS_@}" RANK WORLD_SIZE SLURMD_NODENAME FIRSTCALL_TREE FIRSTCALL_OUT
}

# Open MPI: any user, more ranks than cores, and loopback only. MPICH: the same.
confine_mpi() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
        OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
        OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_pml=ob1 \
        OMPI_MCA_btl=self,tcp HYDRA_IFACE=lo HYDRA_LAUNCHER=fork UCX_TLS=self,sm
}

# as_rank RANK SIZE COMMAND...: runs it as Open MPI would.
as_rank() {
    OMPI_COMM_WORLD_RANK=$1 OMPI_COMM_WORLD_LOCAL_RANK=$1 OMPI_COMM_WORLD_SIZE=$2 "${@:3}"
}

# record_rank DIR RANK SIZE COMMAND...
record_rank() {
    as_rank "$2" "$3" "$FIRSTCALL" run -q -o "$1" -- "${@:4}" >/dev/null
}

# record_job DIR SIZE COMMAND...: one rank after another, so that they do not disturb each other.
record_job() {
    local rank
    for ((rank = 0; rank < $2; rank++)); do
        record_rank "$1" $rank "$2" "${@:3}"
    done
}

# preloaded [NAME=VALUE]... COMMAND...
preloaded() {
    env LD_PRELOAD="$SHIM" "$@"
}

# site_file NAME: a copy here of that file of site/, whose spool is ./local and whose tree is ./tree.
site_file() {
    sed "s|^shim=.*|shim=$SHIM|; s|^spool=.*|spool=$PWD/local|; s|^tree=.*|tree=$PWD/tree|" "$ROOT/site/$1" >"$1"
    chmod +x "$1"
}

# fixture_rank FIXTURE RANK: prints the name of that rank's file.
fixture_rank() {
    local pid
    pid=$("$FIRSTCALL" report -f json --rank "$2" "$JOB_FIXTURES/$1" | "$JQ" '.processes[0].pid')
    echo "$JOB_FIXTURES/$1"/*".$pid.0.fcr"
}

multiply() {
    "$BUILD/tests/multiply" "$@"
}

# report_json ARGUMENT...: leaves the report in report.json.
report_json() {
    "$FIRSTCALL" report -f json "$@" >report.json
}

# report_text ARGUMENT...: prints the report on one line.
report_text() {
    "$FIRSTCALL" report "$@" | tr -s ' \n' ' '
}

# files_in DIR: prints how many recordings are in and below it.
files_in() {
    find "$1" -name '*.fcr' 2>/dev/null | wc -l
}

# eventually COMMAND...: retries for up to half a minute.
eventually() {
    local end=$((SECONDS + 30))
    while ((SECONDS < end)); do
        "$@" 2>/dev/null && return
        sleep 0.1
    done
    "$@"
}

# assert_ranks_sampled DIR HOST...: each of those hosts has samples of two ranks of the client. It needs dump.bash.
assert_ranks_sampled() {
    dumped_in "$1" '[.[] | select(.launcher) | .facts.host as $host | .sampled[] |
        select(.program == "client-13" and .samples != []) | [$host, .tid]] | unique | map(.[0]) == ($hosts / " " | . + . | sort)' --arg hosts "${*:2}"
}

# assert_straggler DIR RANK SIZE: a whole job of the straggler sample, with that rank named.
assert_straggler() {
    report_json "$1"
    assert_jq report.json '[.processes[].rank] == [range($size)] and .job.size == $size and
        .job.missing_ranks == [] and all(.processes[]; .exe | endswith("/straggler"))' --argjson size "$3"
    assert_jq report.json '(.findings[0] | .id == "straggler" and (.library | endswith("/libfabric.so")) and
        (.evidence | startswith("Rank \($rank) on "))) and .job.slowest_ranks[0].rank == $rank' --argjson rank "$2"
}
