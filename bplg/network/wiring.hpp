// Where the ports of a Route start.
#pragma once

#include <bplg/core/macros.hpp>

namespace bplg {

/// What a `Route` operator's `wiring(n)` returns on the host, for a line of n elements. Together the nodes
/// must write every element of the output, and no two nodes may write the same one.
struct Wiring {
  static constexpr int max_ports = 8;  ///< on either side

  Size length = 0;            ///< of the output
  Size nodes = 0;             ///< how many there are
  Size from[max_ports] = {};  ///< the offset of each port that reads
  Size to[max_ports] = {};    ///< the offset of each port that writes
  bool wraps = false;         ///< index i reads element i mod n; otherwise a read past an end gives zero
};

}  // namespace bplg
