// bench_cpu: one thread, but for the cases that say otherwise.
#include <bplg/cpu/plan/lower.hpp>

#include <malloc.h>

#include <iostream>

#include "bench/cpu/peers.hpp"

namespace bplg::bench {

const std::vector<Peer>& peers() {
  static const std::vector<Peer> present = [] {
    std::vector<Peer> found;
    for (const auto load : {fftw_peer, mkl_peer, ducc_peer}) {
      try {
        if (const std::optional<Peer> peer = load()) found.push_back(*peer);
      } catch (const Error& error) {
        std::cerr << "leaving out a peer: " << error.what() << '\n';
      }
    }
    return found;
  }();
  return present;
}

}  // namespace bplg::bench

int main(int argc, char** argv) {
  using namespace bplg;
  // Freed memory stays in the heap, so a peer that allocates in each call does not pay for fresh pages.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  std::string machine = detail::text(detail::cpu::processor_name(), ", ", detail::cpu::isa_name(), ", ",
#ifndef __clang__
                                     "g++ ",
#endif
                                     __VERSION__);
  // Loaded after MKL, LAPACK would call MKL's routines in place of its own, and its gbsv would be slower.
  const std::optional<std::string> lapack = bench::lapack_version();
  for (const bench::Peer& peer : bench::peers()) machine += "; " + peer.version;
  if (lapack) machine += "; " + *lapack;
  return bench::run_program(argc, argv, {machine, bench::host_clock, true});
}
