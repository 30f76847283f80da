// A Map or a Route next to a Merge<Interleaved> is its *neighbour*. Its inner side faces the butterfly, and
// its outer side the rest of the chain. On the inner side it has one port, or one from each end of the line.
#pragma once

namespace bplg::detail {

/// Which of a butterfly's n elements node k of the `Map` or `Route` next to it touches.
enum class Pairing {
  none,        // k
  mirror,      // k and (n − k) mod n, for k ≤ n / 2. Where the two meet, both ports must give one value.
  reflection,  // k and n − 1 − k, for k ≤ (n − 1) / 2
};

/// Names such a step: its operator, its input, and a Map's extra value if it has one.
template <class Op, class In, Pairing How = Pairing::none, class... Beside>
struct Neighbour {};

}  // namespace bplg::detail
