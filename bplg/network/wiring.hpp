// Where the ports of a Route start. A Route's operator gives this on the host, for a line of n elements:
//   Wiring wiring(Size n) const
// Together the nodes must write every element of the output, and no two nodes the same one.
#pragma once

#include <bplg/core/macros.hpp>

namespace bplg {

struct Wiring {
  static constexpr int max_ports = 8;

  Size length = 0;  // of the output
  Size nodes = 0;
  Size from[max_ports] = {};  // the offset of each port that reads
  Size to[max_ports] = {};    // and of each that writes
  bool wraps = false;         // index i reads element i mod n; otherwise whatever is past an end is zero
};

}  // namespace bplg
