#!/usr/bin/env bats
# Spawns, waits and sleeps are recorded, and the program does not notice.
# bats file_tags=sleeps,unsanitized

load helpers
load unnoticed
load dump

setup() {
    enter_test_folder
    need_real_cpu
    build children children.c
}

@test "a static child shows in its parent's file, however it is started and reaped" {
    local pair
    build static children.c -static
    for pair in fork:waitpid vfork:wait4 posix_spawn:waitid posix_spawnp:wait fork:wait3 vfork:poll; do
        alike 0 ./children "${pair%:*}" "${pair#*:}" ./static nap
        dumped 'program("children").calls | length == 2 and .[0].name == $spawn and
            .[0].text == "./static" and .[0].result > 0 and .[1].result == .[0].result and
            .[1].status == 7 * 256 and .[1].at + .[1].ms - .[0].at >= 120' --arg spawn "${pair%:*}"
    done
}

@test "system and popen are waits, and leave the command to the shell's file" {
    alike 0 ./children shell './children nap'
    dumped '[.[].calls[] | select(.name == "system" or .name == "pclose")] |
        length == 2 and all(.status == 7 * 256 and .text == "")'
    dumped 'any(.[].calls[]; .name == "system" and .ms >= 120) and any(.[].calls[]; .name == "popen")'
}

@test "sleeps of a millisecond or more are spans" {
    alike 0 ./children sleep
    dumped 'program("children").calls |
        map(.name) == ["usleep", "nanosleep", "clock_nanosleep"] and all(.ms >= 100)'
}

@test "a program that is killed while it waits is last seen there" {
    alike 137 ./children fork waitpid /bin/sh -c 'sleep 0.3; kill -9 $PPID'
    dumped 'program("children").calls[-1] | .name == "waitpid" and .open'
}

@test "errno and bad pointers give what they give without the shim" {
    alike 0 ./children fail
    assert_equal "$(xargs <<<"$output")" "0 33 -1 14 -1 10 -1 14 -1 14"
}

@test "a thread can be cancelled in its sleep" {
    alike 0 ./children cancel
    assert_equal "$output" $'cleaned up\ncancelled 1'
}

@test "handlers that jump out of waits leave the recording whole" {
    alike 0 ./children jump
    dumped 'first(.[] | select(.calls != [])) | .facts.exit_status == "0" and
        all(.calls[]; .open | not) and any(.calls[]; .end_unseen) and .calls[-1].status == 9'
}

@test "children that a signal handler reaps are all seen" {
    alike 0 ./children handler
    dumped '[.[].calls[] | select(.name == "waitpid" and .result > 0)] | length == 20'
}

@test "the exit status and the next program are facts" {
    alike 7 ./children nap
    dumped 'program("children").facts.exit_status == "7"'
    alike 7 bash -c 'exec ./children nap'
    dumped 'program("bash").facts | (.exec_path | endswith("/children")) and .exit_status == null'
}

@test "a child that starts without the shim is marked" {
    alike 0 bash -c 'unset LD_PRELOAD LD_AUDIT; /bin/true; exec /bin/true'
    dumped 'program("bash") | .calls[0].drops_shim and .facts.exec_drops_shim == "/bin/true"'
    alike 0 bash -c '/bin/true; exec /bin/true'
    dumped 'program("bash") | (.calls[0].drops_shim | not) and .facts.exec_drops_shim == null'
}

@test "a constructor's time includes its sleeps and its children" {
    echo '#include <stdlib.h>
        #include <unistd.h>
        __attribute__((constructor)) static void slow(void) { usleep(100000); unsetenv("LD_PRELOAD"); system("sleep 0.1"); }' |
        "$CC" -w -shared -fPIC -xc - -o libslow.so
    build slow children.c "$PWD/libslow.so"
    alike 0 ./slow
    recorded 'process("slow") | library("libslow.so").init_ns >= 2e8'
}
