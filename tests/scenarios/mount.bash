# A file server for tests: tests/mount/slow_mount.c. Call `unmount_all` from teardown.
# shellcheck shell=bash

need_slow_mount() {
    need fusermount3
    [[ -x $BUILD/tests/slow_mount ]] || skip "libfuse3 is not installed"
    [[ -w /dev/fuse ]] || skip "this machine has no FUSE for its users"
}

# mount_cold FOLDER MOUNT_POINT [OPTION]...: a new client, whose requests go to MOUNT_POINT.log.
mount_cold() {
    need_slow_mount
    mkdir -p "$1" "$2"
    fusermount3 -quz "$2" || true
    : >"$2.log"
    "$BUILD/tests/slow_mount" "${@:3}" "$1" "$2" "$2.log" 3>&-
    realpath -s "$2" >>"$BATS_TEST_TMPDIR/.mounts"
}

unmount_all() {
    [[ ! -e $BATS_TEST_TMPDIR/.mounts ]] ||
        xargs -d '\n' -n 1 fusermount3 -quz <"$BATS_TEST_TMPDIR/.mounts" || true
}

# served MOUNT_POINT: what the server has seen, as JSON.
served() {
    awk '$1 == "read" { bytes += $2 }
        $1 != "read" && $1 != "write" { metadata++ }
        { request = $1; sub(/^[^ ]* [^ ]* /, "") }
        $0 != "/" && !seen[$0]++ { paths++; failed += request == "missing" }
        END { printf "{\"metadata\": %d, \"paths\": %d, \"failed_lookups\": %d, \"read_bytes\": %d}\n",
            metadata, paths, failed, bytes }' "$1.log"
}

# server_of MOUNT_POINT: the pid of its server, if it was mounted by this absolute path.
server_of() {
    grep -lzxF "$1.log" /proc/[0-9]*/cmdline 2>/dev/null | cut -d / -f 3 | while read -r pid; do
        [[ ! /proc/$pid/exe -ef $BUILD/tests/slow_mount ]] || echo "$pid"
    done
}
