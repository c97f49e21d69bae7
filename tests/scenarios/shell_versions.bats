#!/usr/bin/env bats
# The lines of older versions of bash are read too.
# bats file_tags=slow,unsanitized

load helpers
load dump
load shell

version_is_read() {
    local prefix
    prefix=$("$ROOT/scripts/fetch" conda "$1") || skip "$prefix"
    lines_are_recorded "$prefix/bin/bash"
}

@test "bash 4.4" { version_is_read bash=4.4; }
@test "bash 5.1" { version_is_read bash=5.1; }
