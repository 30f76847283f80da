// How many CPU threads a run may have.
#pragma once

#include <bplg/core/immortal.hpp>

namespace bplg::detail {

inline constexpr int most_threads = 1024;

// BPLG_THREADS, else 1. Throws ArgumentError for a value that is no count.
int threads_in_environment();

// The same, read once.
inline int default_threads() {
  struct Default {
    int count = threads_in_environment();
  };
  return immortal<Default>().count;
}

}  // namespace bplg::detail
