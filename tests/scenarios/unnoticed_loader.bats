#!/usr/bin/env bats
# ld.so finds, binds and unloads as it does without the shim.
# bats file_tags=unsanitized

load helpers
load unnoticed

# The program, and libNAME.so for each path.
steps_and() {
    local path
    build steps steps.c
    for path; do
        build "$path" steps.c
    done
}

@test "dlopen follows its caller's RUNPATH" {
    steps_and own/libplugin.so other/libplugin.so
    build steps steps.c -Wl,--enable-new-dtags,-rpath,'$ORIGIN/other'
    build libhost.so steps.c -Wl,--enable-new-dtags,-rpath,'$ORIGIN/own'
    alike 0 ./steps open=libplugin.so find=take_steps close \
        open=./libhost.so enter open=libplugin.so find=take_steps
    assert_matches "$output" 'other/libplugin.so.*own/libplugin.so'
    recorded 'only | calls("dlopen") == 3 and library("own/libplugin.so").init_ns > 0'
}

@test "dlopen follows an RPATH that its caller inherits" {
    steps_and own/libplugin.so own/libmiddle.so
    build libhost.so steps.c -Lown -lmiddle -Wl,--disable-new-dtags,-rpath,'$ORIGIN/own'
    ON_LOAD_middle='open=libplugin.so' alike 0 ./steps open=./libhost.so open=libabsent.so
    assert_contains "$output" "libplugin.so: opened"
    recorded 'only | library("libplugin.so") != null'
}

@test "\$ORIGIN is the caller's folder" {
    steps_and own/libhost.so own/libplugin.so
    alike 0 ./steps open='$ORIGIN/own/libhost.so' enter open='$ORIGIN/libplugin.so' find=take_steps
    assert_contains "$output" "own/libplugin.so"
    recorded 'only | library("libplugin.so") != null'
}

@test "RTLD_NEXT starts after the caller" {
    steps_and libfirst.so libsecond.so
    build steps steps.c ./libfirst.so ./libsecond.so
    alike 0 ./steps next=take_steps open=./libfirst.so enter next=take_steps next=absent
    assert_matches "$output" 'in ./libfirst.so.*in ./libsecond.so.*absent: missing'
    recorded 'only | calls("dlsym") == 4'
}

@test "RTLD_LOCAL hides a library, except from itself" {
    steps_and libplugin.so
    alike 0 ./steps open=./libplugin.so default=take_steps enter default=take_steps
    assert_matches "$output" 'take_steps: missing.*take_steps: found'
    alike 0 ./steps global open=./libplugin.so default=take_steps
    assert_contains "$output" "take_steps: found"
}

@test "RTLD_DEEPBIND prefers the library's own definitions" {
    steps_and
    build libone.so binding.c -DANSWER=1
    build libtwo.so binding.c -DANSWER=2
    cp libtwo.so libdeep.so
    alike 0 ./steps global open=./libone.so lazy open=./libtwo.so call=ask \
        deep open=./libdeep.so call=ask
    assert_matches "$output" 'ask gives 1.*ask gives 2'
    recorded 'only | library("libdeep.so").init_ns > 0'
}

@test "RTLD_NOLOAD loads nothing, and dlclose unloads" {
    steps_and libplugin.so
    alike 0 ./steps no-load open=./libplugin.so lazy open=./libplugin.so no-load \
        open=./libplugin.so find=take_steps close close open=./libplugin.so open=libcuda.so.1
    assert_matches "$output" 'failed.*opened.*opened.*closed.*closed.*failed.*failed'
    recorded 'only | calls("dlopen") == 5 and calls("dlclose") == 2'
}

@test "what a library in another namespace opens stays there" {
    audit_only_where_safe
    steps_and libhost.so libplugin.so
    alike 0 ./steps open-apart=./libhost.so enter open=./libplugin.so namespace close
    assert_contains "$output" "in another namespace"
    recorded 'only | calls("dlmopen") == 1'
    ! audits_well || recorded_in audit 'only | library("libplugin.so") != null'
}

@test "symbol versions decide as before" {
    steps_and
    alike 0 ./steps open="$FAKES/libcudart.so.13" version=cudaFree@libcudart.so.13 \
        version=cudaFree@libcudart.so.10.1
    assert_matches "$output" 'cudaFree: found.*cudaFree is in [^ ]*/libcudart.so.13.*cudaFree: missing'
}

@test "dlerror and errno say the same after each failure" {
    steps_and libplugin.so
    build libbroken.so arguments.c -DPROGRAM
    echo text >libtext.so
    alike 0 ./steps open=libabsent.so open=./libtext.so now open=./libbroken.so default=absent \
        open=./libplugin.so find=absent enter default=absent open=/absent/libabsent.so
    assert_contains "$output" "./steps: undefined symbol: absent"
    assert_contains "$output" "libplugin.so: opened, errno 12345"
    recorded 'only | .complete and library("libplugin.so").init_ns > 0'
}

@test "a missing library stops the program with ld.so's own words" {
    build libgone.so binding.c
    build steps steps.c -L. -lgone
    rm libgone.so
    alike 127 ./steps
    assert_contains "$stderr" "libgone.so"
}

@test "constructors and destructors can open libraries" {
    steps_and libouter.so libmiddle.so libinner.so libfirst.so liblast.so libother.so
    ON_LOAD_outer='open=./libmiddle.so close' ON_LOAD_middle='open=./libinner.so open=./libouter.so' \
        alike 0 ./steps open=./libouter.so
    recorded 'only | calls("dlopen") == 4 and library("libinner.so").init_ns > 0'

    # libfirst.so goes with liblast.so, and opens a library when liblast.so is finalised but mapped.
    build liblast.so steps.c ./libfirst.so
    ON_LOAD_last='open=./libfirst.so close close' ON_UNLOAD_first=open=./libinner.so alike 0 ./steps \
        open=./libfirst.so open=./liblast.so close open=./libother.so enter open=./libmiddle.so
    recorded 'only | library("libother.so").init_ns > 0'
}

@test "a constructor sees the same backtrace" {
    steps_and libplugin.so
    ON_LOAD_plugin=backtrace alike 0 ./steps backtrace open=./libplugin.so
    assert_matches "$output" 'frame in ./libplugin.so.*frame in [^ ]*/ld.*frame in ./steps'
    build steps steps.c ./libplugin.so
    ON_LOAD_plugin=backtrace alike 0 ./steps
}

@test "exceptions pass through hooked calls and constructors" {
    build libthrow.so throw.cpp
    build librethrow.so throw.cpp -DRETHROW
    build catch throw.cpp ./libthrow.so
    alike 0 ./catch ./librethrow.so
    assert_contains "$output" "caught 2 from dlopen"
    recorded 'only | calls("cudaDeviceSynchronize") == 100 and calls("cudaDeviceReset") == 1'
}

@test "a constructor can end the program" {
    steps_and libplugin.so
    build steps steps.c ./libplugin.so
    ON_LOAD_plugin=exit=7 alike 7 ./steps
    recorded 'only | library("libplugin.so") != null'
}

@test "threads open and close libraries at once" {
    steps_and liba.so libb.so libc0.so
    build libd.so steps.c ./liba.so ./libb.so
    build threads threads.c "${RUNTIME[@]}"
    alike 0 ./threads open-at-once ./lib{a,a,b,b,c0,c0,d,d}.so
    recorded 'only | .complete and calls("dlopen") == 800 and calls("dlclose") == 800'
}

@test "a library with no start files is followed too" {
    steps_and
    build libbare.so binding.c -nostartfiles
    alike 0 ./steps open=./libbare.so call=ask close open=./libbare.so call=ask
    recorded 'only | library("libbare.so") != null'
}

@test "relocations of every size and sort are applied" {
    local flags
    steps_and
    awk 'BEGIN { print "static int x = 5; int *table[] = {"; while (i++ < 5000) print "&x,"
        print "}; int sum(void) { int s = 0; for (int i = 0; i < 5000; i++) s += *table[i]; return s; }"
    }' | "$CC" -std=c99 -fPIC -c -x c - -o table.o
    for flags in -z,lazy -z,now -z,norelro -z,nocombreloc -z,noseparate-code --hash-style=sysv \
        -Ttext-segment=0x20000000; do
        build libtable.so steps.c table.o "-Wl,$flags"
        alike 0 ./steps open=./libtable.so call=sum enter open=libabsent.so
        assert_contains "$output" "sum gives 25000"
        recorded 'only | calls("dlopen") == 2'
        recorded_in audit 'only | library("libtable.so").relocate_ns > 0'
    done
}

@test "a library may land in a gap between the program's segments" {
    need_real_cpu "qemu-user keeps the gaps for itself"
    build gap gap.c -no-pie -Wl,--section-start=.far=0x30000000
    build libgap.so binding.c -Wl,-Ttext-segment=0x20000000
    alike 0 ./gap
    assert_equal "$output" "in the gap: 1"
    recorded 'only | library("libgap.so").init_ns > 0'
}

@test "40,000 cycles of dlopen and dlclose take no memory, and only slow ones take room in the file" {
    local cycles=${CYCLES:-40000} mode few_kb many_kb MODES=(preload)
    ! audits_well || MODES+=(audit)
    steps_and libplugin.so
    for mode in "${MODES[@]}"; do
        observe "$mode" ./steps cycle=./libplugin.so*100 peak "cycle=./libplugin.so*$cycles" peak
        assert_status 0
        read -r -d '' few_kb many_kb <<<"$output" || true
        [[ ${EMULATOR-} ]] || ((many_kb - few_kb < 1024)) || fail "$mode: from $few_kb to $many_kb kB"
        # How many calls reach the 100 us at which they are written depends on the machine.
        "$FIRSTCALL" report -f trace -o trace.json "$mode"
        assert_jq trace.json '[.traceEvents[] | select(.ph == "X" and (.name | test("^dl(open|close)"))) | .dur] |
            (map(select(. < 100)) | length) <= 16, '"$(cat "$mode"/*.fcr | wc -c)"' < 128 * 1024 + 100 * length'
    done
    recorded 'only | .complete and calls("dlopen") == $cycles + 100' --argjson cycles "$cycles"
}

@test "2,000 libraries are all seen" {
    local count=${LIBRARIES:-2000} names MODES=("${BY_HAND[@]}")
    steps_and
    build libone.so binding.c
    mapfile -t names < <(seq -f './libcopy%g.so' "$count")
    xargs -n 500 sh -c 'tee "$@" <libone.so >/dev/null' tee <<<"${names[*]}"
    build steps steps.c "${names[@]:0:count/2}"
    alike 0 ./steps "${names[@]/#/open=}"
    recorded '[only.libraries[] | select((.path | contains("libcopy")) and .init_ns != null)] |
        length == $count' --argjson count "$count"
}
