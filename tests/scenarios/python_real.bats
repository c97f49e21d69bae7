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
    python=$("$ROOT/scripts/fetch" conda python=3.12 numpy scipy pandas)/bin/python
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

@test "JAX's and Numba's compiling is seen, and their cures end it" {
    python=$("$ROOT/scripts/fetch" pypi jax==0.6.2 numba==0.61.2)/bin/python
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

@test "a thousand small modules on a slow FUSE mount get python-search, and on a local disk do not" {
    need python3
    mount_cold fast slow -n -s
    python3 "$ROOT/samples/python/write_modules.py" fast 1000 1
    python3 -m compileall -q fast
    record out -- python3 "$ROOT/samples/python/many_modules.py" "$PWD/slow" 1000
    assert_jq "$(findings_in out.json)" '.[0] | .id == "python-search", .owner == $mount, (.evidence | test("is on fuse"))' --arg mount "$PWD/slow"
    record out -- python3 "$ROOT/samples/python/many_modules.py" "$PWD/fast" 1000
    silent out.json python-search
}

@test "a slow entry of sys.path is blamed, and not the local one that holds the modules" {
    need python3
    mount_cold fast slow -n -s
    python3 "$ROOT/samples/python/write_modules.py" local 500 1
    PYTHONPATH=$PWD/slow record out -- python3 "$ROOT/samples/python/many_modules.py" "$PWD/local" 500
    finding out.json python-search ".owner == \"$PWD/slow\", $(says 'slowest entry.*is on fuse')"
}
