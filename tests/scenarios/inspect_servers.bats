#!/usr/bin/env bats
# What inspect says of ld.so.cache's useless entries, and of the load on a file server.
load helpers
load inspect
load mount

teardown() {
    unmount_all
}

# A cache that lists lib/libzz.so.1, which ./app needs.
write_cache() {
    need python3
    unshare -rm true 2>/dev/null || skip "a private ld.so.cache needs root, or user namespaces"
    library lib/libzz.so.1
    program app lib/libzz.so.1
    echo "$PWD/lib" >conf
    unshare -rm sh -c 'mount -t tmpfs none /var/cache; /sbin/ldconfig -X -C cache -f conf' 2>/dev/null
}

# edit_cache PYTHON: it changes `entries`, and `ours` is the one for libzz.
edit_cache() {
    python3 -c 'import struct, sys
data = bytearray(open("cache", "rb").read())
count = struct.unpack_from("I", data, 20)[0]
entries = [data[48 + 24 * i:72 + 24 * i] for i in range(count)]
ours = next(e for e in entries if data[struct.unpack_from("I", e, 4)[0]:].startswith(b"libzz.so"))
exec(sys.argv[1])
data[48:48 + 24 * count] = b"".join(entries)
open("cache", "wb").write(data)' "$1"
}

with_cache() {
    capture unshare -rm sh -c 'mount --bind cache /etc/ld.so.cache && "$@"' - "$@"
}

# explains WORDS: ld.so misses the library, and inspect says why.
explains() {
    with_cache ./app
    assert_status 127
    with_cache "$FIRSTCALL" inspect -f json ./app
    assert_jq "$output" '.missing[].name == "libzz.so.1", (.notes[] | contains($path) and contains($words))' \
        --arg path "lists libzz.so.1 at $PWD/lib/libzz.so.1" --arg words "$1"
}

@test "a sound cache needs no note" {
    write_cache
    with_cache "$FIRSTCALL" inspect -f json ./app
    assert_jq "$output" '.missing == [] and .notes == []'
}

@test "an entry that is out of order" {
    write_cache
    edit_cache 'entries.remove(ours); entries.append(ours)'
    explains "out of order"
}

@test "an entry for another CPU" {
    write_cache
    edit_cache 'ours[1] ^= 0x0f'
    explains "another CPU"
}

@test "an entry whose file is gone" {
    write_cache
    rm lib/libzz.so.1
    explains "is gone"
}

@test "the look-ups are those that the server gets from a cold node" {
    local number libraries=() path=$PWD/net/absent/lib
    for number in {1..12}; do
        library "real/package$number/lib/lib$number.so"
        libraries+=("real/package$number/lib/lib$number.so")
        path+=:$PWD/net/package$number/lib
    done
    program real/app "${libraries[@]}"
    mount_cold real net -d 0
    LD_LIBRARY_PATH=$path net/app
    local server
    server=$(served net)
    inspect --library-path "$path" net/app
    assert_jq "$output" '.file_systems | length == 1, (.[0] | .mount == $mount, .files == 13,
        .paths == $server.paths, .failed_lookups == $server.failed_lookups, .failed_lookups > 66)' \
        --argjson server "$server" --arg mount "$PWD/net"
    inspect --library-path "${path//\/net\//\/real\/}" real/app
    assert_jq "$output" '.file_systems == []'
}
