# Writes fat binaries with no CUDA Toolkit. The headers are real, and the images are filler.
# shellcheck shell=bash

# little_endian SIZE VALUE [SIZE VALUE]...
little_endian() {
    local escapes='' byte escape
    while (($#)); do
        for ((byte = 0; byte < $1; byte++)); do
            printf -v escape '\\x%02x' $(($2 >> 8 * byte & 255))
            escapes+=$escape
        done
        shift 2
    done
    printf %b "$escapes"
}

# fatbin IMAGE...: an image is sm_90, sm_90a or compute_80. With =BYTES after it, it is compressed
# and unpacks to that size. IMAGE_BYTES is the size of each.
fatbin() {
    local image kind number flags unpacked size=${IMAGE_BYTES:-16}
    little_endian 4 0xba55ed50 2 1 2 16 8 $(($# * (64 + size)))
    for image; do
        kind=2 flags=0x11 unpacked=0
        [[ $image != *=* ]] || flags=$((flags | 0x8000)) unpacked=${image#*=} image=${image%=*}
        [[ $image != compute_* ]] || kind=1
        [[ $image != *a ]] || flags=$((flags | 0x100000))
        [[ $image != *f ]] || flags=$((flags | 0x200000))
        number=${image//[^0-9]/}
        little_endian 2 $kind 2 0x101 4 64 8 "$size" 8 0 4 0 4 "$number" 8 0 8 $flags 8 0 8 "$unpacked"
        head -c "$size" /dev/zero
    done
}
