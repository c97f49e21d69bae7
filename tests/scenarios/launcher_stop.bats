#!/usr/bin/env bats
# Whom --stop-after-startup ends, and what watching for an --until must leave as it is.
# shellcheck disable=SC2016 # the scripts expand their own variables

load helpers
load wait

STOP=("$FIRSTCALL" run -q -o out --until file:ready --stop-after-startup --)

# await COMMAND...: for up to half a minute.
await() {
    local end=$((SECONDS + 30))
    until "$@" 2>/dev/null; do
        ((SECONDS < end)) || fail "never came true: $*" || return
        sleep 0.05
    done
}

@test "the stop spares what the caller's shell attached, and what that leaves orphaned" {
    script job.sh 'echo result' 'touch begun' 'until [ -e orphaned ]; do sleep 0.05; done' 'touch ready' 'sleep 100'
    script bystander.sh 'until [ -e begun ]; do sleep 0.05; done' \
        '( (until [ -e stopped ]; do sleep 0.05; done; touch survived) &)' 'touch orphaned'
    timeout 60 bash -c './bystander.sh & exec "$@" > >(gzip >out.gz)' - "${STOP[@]}" ./job.sh 3>&-
    touch stopped
    await test -e survived
    await gzip -t out.gz
    assert_equal "$(gzip -dc out.gz)" result
}

@test "a launcher with inherited children still passes on signals and the exit status" {
    script job.sh 'trap "exit 7" USR1' 'touch begun' 'while :; do sleep 0.05; done'
    bash -c 'sleep 1 & exec "$@"' - "${STOP[@]}" ./job.sh 3>&- &
    await test -e begun
    kill -USR1 $!
    status=0
    wait $! || status=$?
    assert_status 7
}

@test "a filter in the command's own pipeline gets all that the program wrote, to its last words" {
    script app.sh 'trap "sleep 0.2; echo checkpoint; exit" TERM' 'echo result' \
        'until [ -e out.gz ] && [ -s log ]; do sleep 0.05; done' 'sleep 0.2' 'touch ready' 'sleep 100 & wait'
    timeout 60 "${STOP[@]}" sh -c './app.sh | tee log | gzip >out.gz'
    assert_equal "$(gzip -dc out.gz | xargs), $(xargs <log)" "result checkpoint, result checkpoint"
}

@test "another run in the same directory does not stop this one" {
    script job.sh 'touch begun' 'until [ -e other-done ]; do sleep 0.05; done' 'sleep 0.5' 'echo result'
    "$FIRSTCALL" run -q -o out --until gpu-work --stop-after-startup -- ./job.sh >said 3>&- &
    await test -e begun
    "$FIRSTCALL" run -q -o out -- "$CLIENT" free launch:100 sleep=300 >/dev/null
    touch other-done
    wait $!
    assert_equal "$(cat said)" result
}

@test "with nowhere to record, the stop is refused before the program runs" {
    touch file
    capture "$FIRSTCALL" run -o file/out --stop-after-startup -- touch ran
    assert_status 2
    assert_contains "$stderr" "--stop-after-startup needs a recording: "
    [[ ! -e ran ]]
}

@test "the stop says so when its recording is taken away, and comes though a spool was asked for" {
    timeout 60 "$FIRSTCALL" run -q -o out --stop-after-startup -- \
        sh -c 'until grep -q "cannot see the end" said; do mv out gone 2>/dev/null; rm -rf out; sleep 0.1; done' 2>said
    capture timeout 60 "$FIRSTCALL" run -q -o spooled --spool spool --until gpu-work --stop-after-startup -- \
        "$CLIENT" free launch sleep=100000
    assert_status 0
    assert_contains "$stderr" "recording with no spool"
}

@test "--until file: takes a tilde" {
    # shellcheck disable=SC2088 # firstcall expands it
    HOME=$PWD timeout 60 "$FIRSTCALL" run -q -o out --until 'file:~/ready' --stop-after-startup -- sh -c 'touch ready; sleep 100'
    capture "$FIRSTCALL" run -o out --until 'file:~no-such-user/ready' -- touch ran
    assert_status 2
    assert_contains "$stderr" "~no-such-user"
}

@test "an orphan that has ended is gone for whoever waits for it" {
    script job.sh '(sleep 0.1 & echo $! >pid)' 'while kill -0 "$(cat pid)" 2>/dev/null; do sleep 0.05; done' 'echo ended'
    assert_equal "$(timeout 60 "${STOP[@]}" ./job.sh)" ended
    assert_equal "$(timeout 60 "$FIRSTCALL" run -q -o out --until port:1 -- ./job.sh)" ended
}

@test "--until port: is not met by another program's socket, and sees IPv6 too" {
    need_python
    "$PYTHON" -c 'import socket; socket.create_server(("::1", 0), family=socket.AF_INET6)' || family=AF_INET
    cat >both.py <<'PYTHON'
import socket, subprocess, sys
other = socket.create_server(("127.0.0.2", 0))
port = other.getsockname()[1]
host = "::1" if sys.argv[2] == "AF_INET6" else "127.0.0.1"
server = f"""import socket, time
time.sleep(0.5); print('listening', flush=True)
socket.create_server(('{host}', {port}), family=socket.{sys.argv[2]}).accept()"""
sys.exit(subprocess.call([sys.argv[1], "run", "-q", "-o", "out", "--until", f"port:{port}",
                          "--stop-after-startup", "--", sys.executable, "-c", server]))
PYTHON
    capture timeout 60 "$PYTHON" both.py "$FIRSTCALL" "${family:-AF_INET6}"
    assert_equal "$status $output" "0 listening"
}

@test "--until output: leaves a file or a device to the program, and reads only what is new" {
    need_python
    echo ready >log
    "$FIRSTCALL" run -q -o out --until output:ready --stop-after-startup -- "$PYTHON" -uc \
        'import os, time; os.fsync(1); time.sleep(0.3); print("ready now", file=open(2, "w")); time.sleep(100)' >>log 2>&1
    assert_equal "$(xargs <log)" "ready ready now"
    status=0
    "$FIRSTCALL" run -q -o out --until output:result -- /bin/echo result >/dev/full 2>said || status=$?
    assert_status 1
    assert_contains "$(cat said)" "No space left"
    assert_contains "$(cat said)" "cannot watch the program's output"
    timeout 60 "$FIRSTCALL" run -q -o out --until output:ready --stop-after-startup -- sh -c 'echo ready; sleep 100' >/dev/null
}

@test "under --until output:, a program that reads keys from its own output gets them, and no more" {
    need_python
    cat >pager.py <<'PYTHON'
import os, termios, tty
modes = termios.tcgetattr(2)
tty.setcbreak(2)
os.write(2, b"more?")
keys = [os.read(2, 9), os.read(2, 9)]
os.write(2, b"and?")
keys.append(os.read(0, 1))
termios.tcsetattr(2, termios.TCSANOW, modes)
print("got", *keys, "end")
PYTHON
    cat >user.py <<'PYTHON'
import os, pty, sys
pid, terminal = pty.fork()
if not pid:
    os.execvp(sys.argv[1], sys.argv[1:])
seen = b""
for prompt, keys in (b"more?", b"q\x1b[B"), (b"and?", b"x"), (b"end", b""):
    while prompt not in seen:
        seen += os.read(terminal, 999)
    os.write(terminal, keys)
os.waitpid(pid, 0)
print(seen[seen.index(b"got"):].decode().strip())
PYTHON
    assert_equal "$(timeout 60 "$PYTHON" user.py "$FIRSTCALL" run -q -o out --until output:got -- "$PYTHON" pager.py)" \
        "got b'q' b'\x1b[B' b'x' end"
}

@test "under --until output:, curses gets its key and its new size, and the terminal is left as it was" {
    need_python
    cat >screen.py <<'PYTHON'
import curses
def main(screen):
    keys = []
    for prompt in "first", "second":
        screen.addstr(prompt)
        keys.append(screen.getch())
        while prompt == "second" and screen.getmaxyx() != (30, 90):
            screen.getch()
    return keys[0], screen.getmaxyx()
print("got", *curses.wrapper(main))
PYTHON
    cat >user.py <<'PYTHON'
import fcntl, os, pty, struct, sys, termios
pid, terminal = pty.fork()
if not pid:
    os.execvp("sh", ["sh", "-c", 'stty rows 24 cols 80; before=$(stty -g); "$@"; [ $before = $(stty -g) ] && echo same', "-", *sys.argv[1:]])
seen = b""
def read_to(text):
    global seen
    while text not in seen:
        seen += os.read(terminal, 999)
read_to(b"first")
os.write(terminal, b"a")
read_to(b"second")
fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 30, 90, 0, 0))
read_to(b"same\r\n")
print(seen[seen.index(b"got"):])
PYTHON
    export TERM=xterm
    assert_equal "$(timeout 60 "$PYTHON" user.py "$FIRSTCALL" run -q -o out --until output:got -- "$PYTHON" screen.py)" \
        "b'got 97 (30, 90)\r\nsame\r\n'"
}
