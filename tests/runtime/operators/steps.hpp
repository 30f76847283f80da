// Functors for the kernels of probe.hpp, in a header of their own so that one header includes another.
#pragma once

namespace probe {

template <int Amount>
struct Add {
  int operator()(int x) const { return x + Amount; }
};

}  // namespace probe
