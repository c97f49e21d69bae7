#!/usr/bin/env bats
# A slow file server is one finding, and its load is counted as the server sees it.
# bats file_tags=sleeps
load helpers
load image
load mount

setup() {
    need_images
}

teardown() {
    unmount_all
}

# Twelve libraries behind thirty directories, a package of a hundred modules, and a mapped file.
install_application() {
    local number
    cc -shared -x c /dev/null -o empty.so
    SEARCH_PATH=''
    for number in {1..30}; do
        mkdir -p "real/modules/package$number/lib"
        SEARCH_PATH+=:$PWD/net/modules/package$number/lib
        ((number <= 18)) || cp empty.so "real/modules/package$number/lib/lib$number.so"
    done
    SEARCH_PATH=${SEARCH_PATH#:}
    install_packages
    for number in {1..100}; do
        put "real/$PACKAGES/early/part$number.py" "value = 'one of a hundred modules'"
    done
    "$PYTHON" -m compileall -q real/env
    put job.py 'import ctypes, importlib
for number in range(19, 31): ctypes.CDLL(f"lib{number}.so")
for number in range(1, 101): importlib.import_module(f"early.part{number}")'
}

STORAGE_FINDINGS='[.findings[] | select(.id | IN("slow-storage", "library-search", "python-search", "slow-read"))]'

@test "searches, libraries and imports on one file system are one finding, and the counts are the server's" {
    install_application
    mount_cold real net -d 2000
    record out -- LD_LIBRARY_PATH="$SEARCH_PATH" "$PYTHON" job.py
    assert_jq out.json "$STORAGE_FINDINGS"' | length == 1, (.[0] | .id == "slow-storage", .owner == $mount,
        (.evidence | test("searches for libraries.*modules")), (.advice | contains("firstcall image -o packed out")),
        (.command | test("^LD_LIBRARY_PATH=[^:]*package19")))' \
        --arg mount "$PWD/net"
    assert_jq out.json '.file_systems[0] | .mount == $mount, .type == "fuse.slow_mount", .shared, .lower_bounds,
        .wait_ns >= 0.7 * 2e6 * $server.metadata, .job.paths == .paths,
        (.paths / $server.paths | . > 0.9 and . <= 1), (.failed_lookups / $server.failed_lookups | . > 0.9 and . <= 1)' \
        --arg mount "$PWD/net" --argjson server "$(served net)"
    assert_jq out.json '.findings[0].cost_ns / .file_systems[0].wait_ns | . > 0.9 and . <= 1.001'
}

@test "the wait counts in whichever process it lay" {
    install_application
    mount_cold real net -d 2000
    # shellcheck disable=SC2016
    record out -- sh -c '"$0" job.py 2>/dev/null; "$0" -c "import early, time; time.sleep(0.1)"; for part in net/env/lib/*/*/early/*.py; do read -r _ <$part; done' "$PYTHON"
    assert_jq out.json "$STORAGE_FINDINGS"' | map(.id) == ["slow-storage"]'
    assert_jq out.json '.file_systems[0].wait_ns >= 0.6 * 2e6 * $server.metadata' --argjson server "$(served net)"
}

@test "a module that reads a file and computes as it is imported gives no second finding" {
    install_packages
    head -c 4M /dev/zero >real/table
    put "real/$PACKAGES/early/__init__.py" 'import time
file = open("net/table", "rb", buffering=0)
while file.read(65536): pass
while time.process_time() < 0.6: pass'
    mount_cold real net -d 30000
    record out -- "$PYTHON" -Bc 'import early'
    assert_jq out.json "$STORAGE_FINDINGS"' | map(.id) == ["slow-storage"]'
}

@test "paging through mmap names its file" {
    mkdir real && head -c 16M /dev/zero >real/model.weights
    mount_cold real net -d 5000
    record out -- "$PYTHON" -c 'import mmap
file = open("net/model.weights", "rb"); data = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
for at in range(len(data) - 1, 0, -4096): data[at]'
    assert_jq out.json "$STORAGE_FINDINGS"' | length == 1, (.[0] | .owner == $file,
        (.evidence | test("paged in from .*fuse")), (.advice | test("in order")), .command == "cat \($file) >/dev/null")' \
        --arg file "$PWD/net/model.weights"
    assert_jq out.json '.file_systems[0].read_bytes / $server.read_bytes | . > 0.7 and . <= 1.1' --argjson server "$(served net)"
}

@test "the bytes of a real program hold what the kernel read ahead" {
    need gcc
    mkdir real && cp "$(gcc -print-prog-name=cc1)" real/
    local compile=(net/cc1 -quiet -O2 -nostdinc sum.c)
    put sum.c 'int sum(int *a, int n) { int s = 0; while (n--) s += a[n]; return s; }'
    mount_cold real net -d 0
    "${compile[@]}"
    served net >alone.json
    mount_cold real net -d 5000
    record out -- "${compile[@]}"
    assert_jq out.json '.file_systems[0].read_bytes / $server.read_bytes | . > 0.7 and . < 1.25' \
        --argjson server "$(<alone.json)"
}

@test "a library that is reached through links is one file" {
    mkdir -p real/lib && ln -s net/lib linked && ln -s libwide.so.1.0 real/lib/libwide.so.1
    cc -shared -fPIC -x c - -o real/lib/libwide.so.1.0 -Wl,-soname,libwide.so.1 <<<'
        static const char table[60][300000] = {{1}};
        int touch(int from) { int sum = 0; for (int i = 0; i < 30; i++) sum += table[from + i][1]; return sum; }
        __attribute__((constructor)) static void begin(void) { touch(0); }'
    cc -x c - -x none real/lib/libwide.so.1 "-Wl,-rpath,$PWD/linked" -o app \
        <<<'int touch(int); int main(void) { return touch(30); }'
    mount_cold real net -d 10000
    record out -- ./app
    assert_jq out.json "$STORAGE_FINDINGS"' | .[0].command == "cat \($file) >/dev/null"' --arg file "$PWD/linked/libwide.so.1"
}

@test "what is on a squashfs image is not told to go on one" {
    install_application
    mksquashfs real/env real/env.sqsh -b 4096 -no-fragments -no-duplicates -quiet -no-progress
    mount_cold real net -d 100000 -n
    mkdir image
    squashfuse net/env.sqsh image 3>&-
    PYTHONPATH=$PWD/image/lib/python3/site-packages record out -- "$PYTHON" -c 'import early, late'
    fusermount3 -uz image
    assert_jq out.json '.findings[0] | .id == "slow-storage", (.advice | test("squashfuse_ll")), .command == null'
    assert_jq out.json 'all(.findings[].advice // ""; test("[Pp]ack (it|the)") and (test("unpack") | not) | not)'
}

@test "a large job is told of Spindle where it is installed" {
    install_application
    mount_cold real net -d 2000
    SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_PROCID=0 SLURM_NTASKS=512 record out -- "$PYTHON" -c 'import importlib
for number in range(1, 101): importlib.import_module(f"early.part{number}")'
    assert_jq out.json 'any(.findings[]; .id == "slow-storage" and (.advice | test("Spindle") | not))'
    put tools/spindle && chmod +x tools/spindle
    assert_jq "$(PATH=$PWD/tools:$PATH "$FIRSTCALL" report -f json out)" 'any(.findings[].advice // ""; test("Spindle is installed"))'
}

@test "try takes a cold client's cures from the first run, and tells its figures from the warm ones" {
    install_application
    mount_cold real net -d 3000
    "$FIRSTCALL" try --runs 2 -o out.json -- LD_LIBRARY_PATH="$SEARCH_PATH" "$PYTHON" job.py
    assert_jq out.json '(.summary | test("first run, on a cold.*predicted")), (.rerun[-1] | test(" packed/run "))'
    assert_jq out.json '[.remedies[] | select(.id == "slow-storage" and .cold_baseline_ns)] | (map(.cure) | sort) == ["image", "variables"],
        all(.rejected == null and .predicted_ns > 300e6 and .predicted_ns < .cold_baseline_ns and .lookups_saved > 200)'
    assert_equal "$(ls -A scratch)" ""
}
