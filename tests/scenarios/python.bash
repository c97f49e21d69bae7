# What must hold for every Python. Each check takes the interpreter, and works in the current folder.
# shellcheck shell=bash disable=SC2154 # capture sets status, output and stderr

PYTHON_FILES=$ROOT/tests/scenarios/python
unset PYTHONDONTWRITEBYTECODE PYTHONPYCACHEPREFIX PYTHONPATH

# preloaded DIR COMMAND...: as `record`, with LD_PRELOAD alone.
preloaded() {
    rm -rf "$1"
    FIRSTCALL_OUT=$PWD/$1 LD_PRELOAD=$SHIM "${@:2}" >/dev/null && "$FIRSTCALL" report -f json -o "$1.json" "$1"
}

imports_in() {
    "$JQ" -c '[.processes[].imports[]]' "$1"
}

# A module that takes its time, and writes down how long that really was.
plant() {
    mkdir -p "$(dirname "$1")"
    cat >"$1" <<PYTHON
import time
${3-}
start = time.monotonic_ns()
time.sleep($2 / 1000)
took = time.monotonic_ns() - start
with open(__name__ + ".took", "w") as file:
    file.write(str(took))
PYTHON
}

plant_all() {
    plant outer/__init__.py 150 'import importlib; from . import inner; importlib.import_module("lazy")'
    plant outer/inner.py 200
    plant lazy.py 100
    echo 'import os, sys; sys.path.insert(0, os.getcwd()); import outer' >program.py
}

finds_planted_times() {
    local module
    plant_all
    record out -- "$1" program.py
    imports_in out.json >imports.json
    for module in outer outer.inner lazy; do
        assert_within "$("$JQ" --arg name $module '.[] | select(.module == $name) | .self_ns - .compile_ns - .find_ns' imports.json)" \
            "$(cat $module.took)" $module
    done
    assert_jq imports.json 'INDEX(.module) | .outer.parent == null, .["outer.inner"].parent == "outer", .lazy.parent == "outer",
        .outer.total_ns >= .outer.self_ns + .lazy.total_ns + .["outer.inner"].total_ns'
    assert_jq out.json '.processes[0].python.version == $version, (.wait.shares[0] | .owner_kind == "package" and .owner == "outer")' \
        --arg version "$("$1" -c 'import platform; print(platform.python_version())')"
}

sees() {
    assert_jq "$(imports_in "$1")" 'any(.module == $name and .self_ns >= 20e6)' --arg name "${2:-lazy}"
}

records_however_started() {
    local options
    plant lazy.py 20
    echo 'import os, sys; sys.path.insert(0, os.getcwd()); import lazy' >program.py
    for options in '-I program.py' '-S program.py' '-X dev program.py' '-m program'; do
        # shellcheck disable=SC2086 # they are several words
        record out -- "$1" $options
        sees out.json
    done
    record out --mode preload -- "$1" program.py
    sees out.json
    preloaded out "$1" program.py
    sees out.json
    "$1" -m venv --without-pip venv
    record out -- venv/bin/python program.py
    sees out.json
    assert_jq out.json '.processes[0].python | .prefix == $prefix, .path_length >= 4' --arg prefix "$(pwd -P)/venv"
}

records_workers() {
    plant in_fork.py 20
    plant in_spawn.py 20
    cat >program.py <<'PYTHON'
import importlib, multiprocessing
if __name__ == "__main__":
    for way in "fork", "spawn":
        worker = multiprocessing.get_context(way).Process(target=importlib.import_module, args=["in_" + way])
        worker.start()
        worker.join()
PYTHON
    record out -- "$1" program.py
    sees out.json in_fork
    sees out.json in_spawn
    assert_jq out.json '[.processes[] | select(any(.imports[]; .module | startswith("in_"))).pid] | unique | length == 2'
}

goes_unnoticed() {
    local mode
    "$1" "$PYTHON_FILES/behaviour.py" >bare.txt 2>&1
    assert_contains "$(cat bare.txt)" $'bottom\nchild 1280\n'
    for mode in audit preload; do
        "$FIRSTCALL" run -q -o $mode --mode $mode -- "$1" "$PYTHON_FILES/behaviour.py" >$mode.txt 2>&1
        diff bare.txt $mode.txt
        "$FIRSTCALL" report -f json -o out.json $mode
        assert_jq "$(imports_in out.json)" 'any(.module == "deep70" and .parent == "deep69"),
            (map(select(.module | test("^(absent|absent.part|raises)$")) | [.module, .found]) | unique) ==
                [["absent", false], ["absent.part", false], ["raises", true]]'
    done
}

keeps_functions_whole() {
    local python=$1
    mkdir -p cupy/cuda
    touch cupy/__init__.py cupy/cuda/__init__.py
    cp "$PYTHON_FILES/fake_compiler.py" cupy/cuda/compiler.py
    "$python" "$PYTHON_FILES/functions.py" >bare.txt
    "$FIRSTCALL" run -q -o out -- "$python" "$PYTHON_FILES/functions.py" >recorded.txt
    diff bare.txt recorded.txt
    "$FIRSTCALL" report -f json -o out.json out
    assert_jq "$(imports_in out.json)" 'any(.module == "cupy.cuda.compiler")'
}

# Up to one read in 10,000 is still torn, in that it leaves out some of the functions that are there.
reads_no_torn_frames() {
    local kept deep skipping
    "$BUILD/tests/frames" 15000 "$1" "$PYTHON_FILES/churn.py" >stacks.txt
    awk -f "$PYTHON_FILES/wrong_stacks.awk" stacks.txt >wrong.txt
    assert_equal "$(head -n -1 wrong.txt)" ""
    read -r kept deep skipping <wrong.txt
    ((kept > 13000 && deep > 100 && skipping * 100 < kept)) || fail "kept, deep, skipping: $(cat wrong.txt)"
}

splits_off_compiling() {
    "$1" "$ROOT/samples/python/write_modules.py" . 1 1000
    record first -- "$1" -c 'import part0, ctypes'
    record second -- "$1" -c 'import part0'
    assert_jq "$(imports_in first.json)" '.[] | select(.module == "part0") | .compile_ns > 10e6, .find_ns > 0, .self_ns > .compile_ns + .find_ns'
    assert_jq "$(imports_in second.json)" '.[] | select(.module == "part0") | .compile_ns == 0'
    assert_jq first.json '.processes[0] | any(.imports[]; .module == "_ctypes" and .native_ns > 0),
        any(.libraries[]; .imported_by == "_ctypes")'
}

# works_embedded PYTHON LIBRARY
works_embedded() {
    local code='import sys; sys.path.insert(0, "."); import lazy'
    "${CC:-cc}" "$PYTHON_FILES/embedder.c" -ldl -o embedder
    plant lazy.py 20
    PYTHONHOME=$("$1" -c 'import sys; print(sys.base_prefix)')
    export PYTHONHOME
    record out -- ./embedder "$2" main -c "$code"
    sees out.json
    preloaded out ./embedder "$2" signals "$code"
    assert_jq "$(imports_in out.json)" 'map(select(.module == "lazy")) | length == 2'
    record out -- ./embedder "$2" quiet "$code"
    assert_jq out.json '.processes[0] | .imports == [], any(.notes[]; test("Imports are timed only if.*signal handlers"))'
}
