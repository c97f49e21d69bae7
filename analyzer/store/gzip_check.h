/* libarchive inflates gzip without looking at its checksum, so zlib reads the stream once more. */
#pragma once

#include "store/bundle_archive.h"

/* False if it is gzip, and its checksum or length is wrong or missing. */
bool gzip_is_sound(Packed packed);
