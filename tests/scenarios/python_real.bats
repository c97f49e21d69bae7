#!/usr/bin/env bats
# Real packages, and a slow file system.
# bats file_tags=slow,timed,unsanitized
load helpers
load findings
load mount
load python

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    unmount_all
}

@test "the totals of NumPy, SciPy and pandas are within 10% of -X importtime's" {
    need micromamba
    python=$("$ROOT/scripts/fetch" conda python=3.12 numpy=2.5.4 scipy=1.18.1 pandas=3.0.6)/bin/python
    # On a first run, the report is about cold files and missing bytecode.
    "$python" -c 'import numpy, scipy.stats, pandas'
    record out -- "$python" -X importtime -c 'import numpy, scipy.stats, pandas' 2>peer.txt
    for module in numpy scipy.stats pandas; do
        peer_us=$(awk -F '|' -v name=" $module" '$3 == name { print $2 + 0 }' peer.txt)
        assert_jq "$("$JQ" --arg name $module '[.processes[0].imports[] | select(.module == $name)][0]' out.json)" \
            '.total_ns / 1000 / $peer | . > 0.9 and . < 1.1' --argjson peer "$peer_us"
    done
    text=$("$FIRSTCALL" report --all out)
    assert_contains "$text" numpy._core._multiarray_umath
    assert_lacks "$(grep -v ' cat ' <<<"$text")" _multiarray_umath.cpython
}

small_packages() {
    python=$("$ROOT/scripts/fetch" pypi cloudpickle==3.1.3 dill==0.4.1 gevent==26.9.0)/bin/python
}

@test "dill saves a session that holds timed functions, and cloudpickle saves them, as they do bare" {
    small_packages
    cat >program.py <<'PYTHON'
import cloudpickle, dill, importlib.machinery as machinery, importlib.metadata as metadata, pathlib
read = metadata.PathDistribution(pathlib.Path(".")).read_text
find, original = machinery.FileFinder.find_spec, metadata.FastPath.children
metadata.FastPath.children = lambda self: original(self) # the original can now be saved only by value
dill.dump_module("session.pkl")
dill.load_module("session.pkl")
print(dill.dumps(find), cloudpickle.dumps(find), cloudpickle.loads(cloudpickle.dumps(original)).__name__, read("absent"))
PYTHON
    "$python" program.py >bare.txt
    "$FIRSTCALL" run -q -o out -- "$python" program.py >recorded.txt
    diff bare.txt recorded.txt
}

@test "an import that its greenlet has left is not charged for what another greenlet does" {
    small_packages
    plant heavy.py 400 'import gevent; gevent.sleep(0.01)'
    echo 'import gevent; gevent.sleep(0.05)' >light.py
    echo 'import greenlet; greenlet.getcurrent().parent.switch()' >left.py
    record out -- "$python" -c 'import gevent, greenlet, time
gevent.joinall([gevent.spawn(__import__, name) for name in ("heavy", "light")], raise_error=True)
other = greenlet.greenlet(__import__); other.switch("left"); time.sleep(0.4); other.switch()'
    assert_jq "$("$JQ" '.processes[0].packages | INDEX(.name)' out.json)" \
        '.heavy.self_ns >= 400e6, .light.self_ns < 200e6, .left.self_ns < 200e6, .heavy.module_count == 1'
}

# compiling_is_seen SPEC...
compiling_is_seen() {
    python=$("$ROOT/scripts/fetch" pypi "$@")/bin/python
    export HOME=$PWD JAX_PLATFORMS=cpu
    echo 'import jax.numpy as jnp; print([int(jnp.arange(n).cumsum()[-1]) for n in range(1, 20)])' >sums.py
    record out -- "$python" sums.py
    finding out.json kernel-cache ".owner == \"jax\", $(says 'It has no lasting cache')"
    cure=$("$JQ" -r '.findings[] | select(.id == "kernel-cache").command' out.json)
    bash -c "$cure"
    record out -- bash -c "$cure"
    silent out.json kernel-cache

    printf '%s\n' 'import numba, sys' '@numba.njit(cache=len(sys.argv) > 1)' 'def total(n): return sum([i for i in range(n)])' 'total(9)' >total.py
    record out -- "$python" total.py
    finding out.json kernel-cache '.owner == "numba", (.advice | contains("cache=True"))'
    record out -- "$python" total.py cached
    finding out.json kernel-cache "$(says 'next run will be faster')"
    record out -- "$python" total.py cached
    silent out.json kernel-cache
}

@test "the oldest JAX's and Numba's compiling is seen, and their cures end it" {
    compiling_is_seen jax==0.4.38 numba==0.60.0
}

@test "the newest JAX's and Numba's compiling is seen, and their cures end it" {
    compiling_is_seen jax==0.10.2 numba==0.68.1
}

@test "a thousand small modules on a slow FUSE mount get slow-storage, and on a local disk do not" {
    need python3
    mount_cold fast slow -n -s
    python3 "$ROOT/samples/python/write_modules.py" fast 1000 1
    python3 -m compileall -q fast
    record out -- python3 "$ROOT/samples/python/many_modules.py" "$PWD/slow" 1000
    assert_jq "$(findings_in out.json)" '.[0] | .id == "slow-storage", .owner == $mount, (.evidence | test("fuse.*modules"))' --arg mount "$PWD/slow"
    record out -- python3 "$ROOT/samples/python/many_modules.py" "$PWD/fast" 1000
    silent out.json python-search
    silent out.json slow-storage
}

@test "a slow entry of sys.path is blamed, and not the local one that holds the modules" {
    need python3
    mount_cold fast slow -n -s
    python3 "$ROOT/samples/python/write_modules.py" local 500 1
    PYTHONPATH=$PWD/slow record out -- python3 "$ROOT/samples/python/many_modules.py" "$PWD/local" 500
    finding out.json slow-storage ".owner == \"$PWD/slow\", $(says 'fuse.*modules')"
}
