// The other libraries that bench_cpu measures, each on one thread.
#pragma once

#include <optional>

#include "bench/support/transforms.hpp"

namespace bplg::bench {

struct Peer {
  std::string name, version;
  bool (*offers)(const Problem&);
  Library library;
};

// Each is nothing if the build has no such library, and throws if this machine cannot load it.
std::optional<Peer> fftw_peer();
std::optional<Peer> mkl_peer();
std::optional<Peer> ducc_peer();

// Those that are present, in that order.
const std::vector<Peer>& peers();

// MKL's function of this name, or null if the build has no MKL or this machine cannot load it.
void* mkl_function(const char* name);

// The same of the system's LAPACK.
void* lapack_function(const char* name);

// The system's LAPACK and its file, or nothing if there is none.
std::optional<std::string> lapack_version();

}  // namespace bplg::bench
