#!/usr/bin/env bats
# Python's imports, with this machine's python3. python_versions.bats repeats some for each version.
load helpers
load python

setup() {
    need python3
    cd "$BATS_TEST_TMPDIR" || return
    PYTHON=$(python3 -c 'import sys; print(sys.executable)')
}

@test "imports are recorded under -I, -S, -X dev and -m, in each mode, and in a venv" {
    records_however_started "$PYTHON"
}

@test "forked and spawned workers record their own imports" {
    records_workers "$PYTHON"
}

@test "output, tracebacks, warnings, frames, profiles and the recursion limit are as they are bare" {
    goes_unnoticed "$PYTHON"
}

@test "the timed functions can be hashed, pickled, copied, inspected and given to a pool" {
    keeps_functions_whole "$PYTHON"
}

@test "frames that are read while functions come and go have no torn name, and none that is stale" {
    reads_no_torn_frames "$PYTHON"
}

@test "a framework's file is timed when it is run by its path" {
    mkdir -p triton/backends/nvidia
    printf '%s\n' 'import time' 'class CUDABackend:' '    @staticmethod' '    def make_ttir(): time.sleep(0.3)' >triton/backends/nvidia/compiler.py
    for load in 'runpy.run_path(path)' 'vars(module := util.module_from_spec(spec)); spec.loader.exec_module(module)'; do
        record out -- "$PYTHON" -c "import runpy; from importlib import util; path = 'triton/backends/nvidia/compiler.py'
spec = util.spec_from_file_location('nvidia', path); names = $load; names['CUDABackend'].make_ttir()"
        assert_jq out.json 'any(.findings[]; .id == "kernel-cache" and .owner == "triton")'
    done
}

@test "an import is split into finding, compiling and its libraries" {
    splits_off_compiling "$PYTHON"
}

@test "FIRSTCALL_PYTHON=0 leaves imports alone, and the report says so" {
    FIRSTCALL_PYTHON=0 record out -- "$PYTHON" -c 'import json'
    assert_jq out.json '.processes[0] | .imports == [], .python.timed == false, any(.notes[]; test("FIRSTCALL_PYTHON"))'
}

@test "a package is shown with its version, its place and who imported it" {
    plant solver/__init__.py 60 '__version__ = "1.2"; import mesh.reader'
    plant mesh/reader.py 150
    touch mesh/__init__.py
    record out -- "$PYTHON" -c 'import solver'
    assert_jq out.json '.processes[0].packages | INDEX(.name) | .solver.version == "1.2", .solver.directory == $here,
        .solver.filesystem != null, .mesh.module_count == 2, .solver.total_ns >= .solver.self_ns + .mesh.self_ns' --arg here "$(pwd -P)"
    assert_matches "$("$FIRSTCALL" report --details out)" $'\n  mesh +2 [^\n]* solver\n'
}

@test "a process that is killed in an import is last seen in that package" {
    mkdir stuck
    echo 'from . import quick, slow' >stuck/__init__.py
    echo 'import json' >stuck/quick.py
    echo 'import os; os.kill(os.getpid(), 9)' >stuck/slow.py
    capture "$FIRSTCALL" run -q -o out -- "$PYTHON" -c 'import stuck'
    assert_status 137
    assert_jq "$("$FIRSTCALL" report -f json out | "$JQ" '.processes[0].last_seen')" '. == "in the import of stuck"'
}

@test "an import by an exit handler is no part of the start" {
    plant early.py 20
    plant late.py 200
    record out -- "$PYTHON" -c 'import atexit, threading, early; atexit.register(__import__, "late")'
    sees out.json late
    assert_jq out.json 'any(.wait.shares[]; .owner == "early"), all(.wait.shares[]; .owner != "late")'
}

@test "50,000 imports leave a small file, in which a slow one at the end is still found" {
    plant lazy.py 200
    cat >program.py <<'PYTHON'
import sys
from importlib.machinery import ModuleSpec

class Empty:
    def find_spec(self, name, path, target=None):
        return ModuleSpec(name, self) if name.startswith("generated") else None
    def create_module(self, spec):
        return None
    def exec_module(self, module):
        pass

sys.meta_path.insert(0, Empty())
for number in range(50000):
    __import__(f"generated_module_{number}")
import lazy, ctypes
PYTHON
    record out -- "$PYTHON" program.py
    (($(cat out/*.fcr | wc -c) < 3 * 1024 * 1024)) || fail "$(ls -l out)"
    assert_jq "$("$JQ" '.processes[0] | {notes, lazy: [.imports[] | select(.module == "lazy").self_ns], paths: [.libraries[].path]}' out.json)" \
        '.lazy[0] >= 200e6, any(.notes[]; test("only the slow ones")), any(.paths[]; test("_ctypes"))'
}
