"""type_into.py SETUP SHELL... <LINES

Types SETUP and then each line, tabs and all, at a shell on a terminal. For each line it prints the
arguments that `firstcall` would have got, each in angle brackets.
"""
import os
import pty
import re
import select
import sys

pid, terminal = pty.fork()
if pid == 0:
    os.execvp(sys.argv[2], sys.argv[2:])


def enter(line):
    os.write(terminal, line.encode() + b"\n")
    seen = b""
    while not (match := re.search(rb"BEGIN(.*)END.*READY", seen, re.DOTALL)):
        if not select.select([terminal], [], [], 60)[0]:
            sys.exit(f"no answer to {line!r}: {seen!r}")
        seen += os.read(terminal, 4096)
    return match[1].decode()


enter("""PS1=REA''DY; firstcall() { printf BEG''IN; printf '<%s>' "$@"; echo E''ND; }; """
      + sys.argv[1] + "; firstcall")
for typed in sys.stdin.read().splitlines():
    print(enter(typed))
os.write(terminal, b"exit\n")
