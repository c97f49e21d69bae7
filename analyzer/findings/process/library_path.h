/* What library-search shares with slow-storage, which takes the searches on a file server. */
#pragma once

#include "findings/review.h"
#include "model/process/search_path.h"

/* The process's LD_LIBRARY_PATH, shortened so that its children too load the same files. */
SearchPath library_path_shorten(Review *review);
