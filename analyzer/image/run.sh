#!/bin/bash
# run COMMAND...: runs the command with image.sqsh in place of the software that it was made from.
# It goes after srun or mpirun. If the software has changed, or this node cannot mount the image, it
# says so and runs the command on the real files. Written by `firstcall image`.
# shellcheck disable=SC2016,SC2154 # programs for other shells; the settings

say() {
    echo "$here/run: $*" >&2
}

# A checksum of the name, kind, size and time of each file in the folders that the image holds.
fingerprint() {
    xargs -0 -P 16 -n "$batch" sh -c 'find "$@" -mindepth 1 -maxdepth 1 -name __pycache__ -o \
        -type d -printf "%p\n" -o -printf "%p %y %m %s %T@\n" 2>&1 | sort | cksum' - <"$1" |
        sort | cksum | tr ' ' -
}

# The first node of a job to get here checks the software, and the others read its verdict.
is_fresh() {
    local result=begun pause=1 verdict=$here/verdict.$launch
    if ((all_ranks != node_ranks)); then
        while ! (set -C && echo begun >"$verdict") 2>/dev/null; do
            [[ -O $verdict ]] || break # this folder is not ours to write to
            [[ ! $(find "$verdict" -mmin +3 -delete -print) ]] || continue
            sleep "$((pause / 10)).$((pause % 10))"
            ((pause = pause < 40 ? pause * 3 / 2 + 1 : pause))
            { read -r result <"$verdict"; } 2>/dev/null
            [[ $result != fresh ]] || return 0
            [[ $result != stale ]] || return 1
        done
        [[ ! -O $verdict ]] || own_verdict=$verdict
    fi
    result=fresh
    [[ $(fingerprint "$here/folders") == "$recorded" ]] || result=stale
    if [[ $result == stale ]]; then
        say "the software has changed since the image was made, so the real files are used." \
            "Run 'firstcall image' again."
    elif [[ $own_verdict && $SLURM_STEP_ID ]] && ! can_fuse && ! can_apptainer && can_copy; then
        sbcast -f -j "$SLURM_JOB_ID.$SLURM_STEP_ID" "$image" "$sent" >&2
    fi
    [[ ! $own_verdict ]] || echo $result 1<>"$own_verdict"
    [[ ! $own_verdict ]] || find "$here" -maxdepth 1 -name 'verdict.*' -mmin +10 -delete 2>/dev/null
    [[ $result == fresh ]]
}

can_fuse() {
    [[ $ways == *fuse* && -w /dev/fuse ]] && type -P squashfuse_ll squashfuse >/dev/null
}

can_apptainer() {
    [[ $ways == *apptainer* ]] && type -P apptainer >/dev/null
}

# The copy is kept in memory, so it must be small, and small beside what Slurm allows the job.
can_copy() {
    local memory_mb=${SLURM_MEM_PER_NODE:-$((${SLURM_MEM_PER_CPU:-0} * ${SLURM_CPUS_ON_NODE:-0}))}
    [[ $ways == *copy* ]] && type -P unsquashfs >/dev/null &&
        ((unpacked_mb <= 2000 && (memory_mb == 0 || unpacked_mb * 8 <= memory_mb)))
}

# What the start reads comes first in the image, and its tables come last.
read_ahead() {
    (printf 'skip=%s count=%s\n' "${ahead_mb[@]}" |
        xargs -P 0 -L 1 dd if="$image" of=/dev/null bs=1M &) &>/dev/null {lock}<&-
}

mount_fuse() {
    trap '' HUP INT QUIT TERM USR1 USR2 # a job that is told to stop still needs its code
    "$(type -P squashfuse_ll || type -P squashfuse)" "$image" "$state/image"
}

mount_copy() {
    local unpack=(unsquashfs -f -n -no-xattrs -d "$state/image")
    mount -n -t tmpfs image "$state/image" &&
        { [[ -O $sent ]] && "${unpack[@]}" "$sent" || "${unpack[@]}" "$image"; } >/dev/null &&
        mount -n -o remount,ro -t tmpfs image "$state/image"
}

# Puts each tree in its place, and prints the pid of a process that holds the result, in a
# namespace where the user has their own ids again.
cover_trees() {
    local path
    for path in "${gaps[@]}"; do mount -nc --rbind "$path" "$state/image$path" || return; done
    for path in "${trees[@]}"; do mount -nc --rbind "$state/image$path" "$path" || return; done
    unshare -Um --propagation slave sleep 90 &>/dev/null &
    while [[ /proc/$!/ns/user -ef /proc/self/ns/user ]]; do :; done
    echo "$user 0 1" >/proc/$!/uid_map && echo "$group 0 1" >/proc/$!/gid_map && echo $!
}

# squashfuse stays in an outer namespace, and so ends when the last rank has left the inner one.
in_namespace() {
    local user=$EUID group=${GROUPS[0]} code
    code=$(declare -p user group image sent state trees gaps && declare -f "$1" cover_trees)
    unshare -rm --propagation slave bash -c "$code"'
        ($1) >&2 && exec unshare -m --propagation slave bash -c "$0; cover_trees"' "$code" "$1"
}

# The container's root is the node's own, folder by folder.
in_apptainer() {
    local path binds=() actions=$state/root/.singularity.d/actions
    mkdir -p "$actions" || return
    printf '#!/bin/sh\nexec "$@"\n' | tee "$actions/exec" >"$actions/start" && chmod +x "$actions"/*
    for path in /*; do
        if [[ -L $path ]]; then cp -P "$path" "$state/root"; elif [[ -d $path ]]; then
            mkdir "$state/root$path"
            [[ $path == /@(proc|sys|dev|lost+found) ]] || binds+=(-B "$path")
        fi
    done
    for path in "${trees[@]}"; do binds+=(-B "$image:$path:image-src=$path,ro"); done
    for path in "${gaps[@]}"; do binds+=(-B "$path"); done
    APPTAINER_CONFIGDIR=$state apptainer -q instance start --no-mount home,cwd,tmp,bind-paths \
        "${binds[@]}" "$state/root" image >&2 && echo apptainer
}

# Prints how the ranks of this node get to the image: a pid, or "apptainer".
mount_image() {
    { can_fuse && in_namespace mount_fuse; } || { can_apptainer && in_apptainer; } ||
        { can_copy && in_namespace mount_copy; }
}

tidy_node() {
    local entry
    { read -r entry <"$state/entry"; } 2>/dev/null
    [[ $entry != [0-9]* ]] || kill "$entry"
    [[ $entry != apptainer ]] || APPTAINER_CONFIGDIR=$state apptainer -q instance stop image
    rm -rf --one-file-system "$state" "$sent"
}

# What the last rank to come could not remove goes when the command ends, or after a minute.
tidy_later() {
    local tick
    for ((tick = 0; tick < 600; tick++)); do
        if [[ $own_verdict || -d $state ]] && kill -0 $$; then sleep 0.1; else break; fi
    done
    rm -f "$own_verdict"
    while exec {lock}<"$state" && flock "$lock" && [[ $(head -n 1 "$state/ranks") == "$$" ]]; do
        # shellcheck disable=SC2046 # a list of pids; kill succeeds if any of them lives
        if [[ $entry != apptainer ]] || ! kill -0 $(<"$state/ranks"); then tidy_node; return; fi
        exec {lock}<&-
        xargs -I PID tail --pid PID -f /dev/null <"$state/ranks"
    done
}

# The first rank on a node checks and mounts, while the others wait for the lock.
set_up_node() {
    trap 'tidy_node; rm -f "$own_verdict"' EXIT
    mkdir "$state/image"
    ! can_fuse || read_ahead
    if is_fresh && ! entry=$(mount_image 2>"$state/errors" {lock}<&-); then
        say "$HOSTNAME cannot mount the image, so the real files are used." \
            "$(tac "$state/errors" | grep -m 1 . || echo "It needs squashfuse and /dev/fuse, or Apptainer.")"
    fi
    echo "$entry" >"$state/entry"
    trap - EXIT
}

# Sets the launch's name, and how many ranks it has on this node and in all; 0 and -1 if unknown.
find_launch() {
    local tasks
    if [[ $OMPI_COMM_WORLD_SIZE ]]; then
        launch=$PMIX_NAMESPACE node_ranks=$OMPI_COMM_WORLD_LOCAL_SIZE all_ranks=$OMPI_COMM_WORLD_SIZE
    elif [[ $MPI_LOCALNRANKS ]]; then
        launch=${SLURM_JOB_ID:-${PBS_JOBID:-${LSB_JOBID:-$PPID}}}.$SLURM_STEP_ID
        node_ranks=$MPI_LOCALNRANKS all_ranks=$PMI_SIZE
    elif [[ $SLURM_STEP_ID ]]; then
        IFS=, read -ra tasks <<<"$SLURM_GTIDS"
        launch=$SLURM_JOB_ID.$SLURM_STEP_ID.${SLURM_RESTART_COUNT:-0}
        node_ranks=${#tasks[@]} all_ranks=${SLURM_STEP_NUM_TASKS:--1}
    elif [[ $PALS_APID$FLUX_JOB_ID$PMIX_NAMESPACE ]]; then
        launch=${PALS_APID:-${FLUX_JOB_ID:-$PMIX_NAMESPACE}} node_ranks=${PALS_LOCAL_SIZE:-0} all_ranks=-1
    fi
    launch=${launch//[^[:alnum:].]/_}
}

# Leaves in firstcall_enter the words to put before the command, if any.
prepare() {
    # SETTINGS
    local here image ways=${FIRSTCALL_IMAGE_WAYS:-fuse apptainer copy} launch=$$ node_ranks=1 all_ranks=1
    local sent state lock entry='' own_verdict='' is_first='' user_space mount_space
    # Looking for its own tools along the job's paths would be load on the server too.
    local -x PATH=/usr/bin:/bin:/usr/sbin:/sbin:$tools:$PATH LD_LIBRARY_PATH='' BASH_ENV='' LC_ALL=C
    here=$(dirname "$(realpath "$0")") image=$here/image.sqsh
    [[ $1 != --fingerprint ]] || { fingerprint "$2"; exit; }
    (($#)) || { say "usage: run COMMAND..."; exit 2; }
    [[ $FIRSTCALL_IMAGE != "$recorded $(readlink /proc/self/ns/mnt)" ]] || return
    find_launch
    sent=${TMPDIR:-/tmp}/firstcall-image.$EUID.$recorded.$launch
    state=$sent.${SLURMD_NODENAME:-$HOSTNAME}
    while :; do
        mkdir -m 700 "$state" 2>/dev/null
        if ! [[ -O $state && ! -L $state ]] || ! { exec {lock}<"$state"; } || ! flock "$lock"; then
            say "cannot lock $state, so the real files are used."
            return
        fi
        [[ /proc/self/fd/$lock -ef $state ]] && break
        exec {lock}<&- # it was tidied away meanwhile
    done
    if [[ -e $state/entry ]]; then read -r entry <"$state/entry"; else is_first=yes && set_up_node; fi
    local inside="$firstcall_restore; export FIRSTCALL_IMAGE=\"$recorded \$space\"; exec -- \"\$@\""
    inside="space=\$(readlink /proc/self/ns/mnt); cd $(printf %q "$PWD") || exit; $inside"
    if [[ $entry == apptainer ]]; then
        firstcall_enter=("$(type -P env)" "APPTAINER_CONFIGDIR=$state" "$(type -P apptainer)" -q exec
            instance://image /bin/bash -pc "$inside" "$0")
    elif [[ $entry ]] && exec {user_space}<"/proc/$entry/ns/user" {mount_space}<"/proc/$entry/ns/mnt"; then
        firstcall_enter=("$(type -P nsenter)" --preserve-credentials "--user=/proc/self/fd/$user_space"
            "--mount=/proc/self/fd/$mount_space" /bin/bash -pc "exec $user_space<&- $mount_space<&-; $inside" "$0")
    fi
    echo $$ >>"$state/ranks"
    [[ $entry == apptainer || $(wc -l <"$state/ranks") != "$node_ranks" ]] || tidy_node
    [[ ! $is_first || ! ($own_verdict || -d $state) ]] ||
        (trap '' HUP INT TERM USR1 USR2 && tidy_later &) &>/dev/null {lock}<&-
    exec {lock}<&-
}

set +euC
firstcall_enter=()
firstcall_restore="unset PATH LD_LIBRARY_PATH OLDPWD
$(declare -p PATH LD_LIBRARY_PATH OLDPWD 2>/dev/null)"
prepare "$@"
# The command takes this process's place, so its signals and its exit status are its own.
((${#firstcall_enter[@]})) || exec -- "$@"
LD_LIBRARY_PATH='' exec "${firstcall_enter[@]}" "$@"
