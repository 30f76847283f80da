// Policies, and the keys by which tuning files find them.
#pragma once

#include <string>
#include <vector>

namespace bplg {

/// How a network runs. A policy changes speed and rounding, but not what is computed. A field that is left at
/// its default is chosen by the default heuristic. The fields are those of a tuning file.
struct Policy {
  /// `padded` has the fewest bank conflicts, and `dense` takes the least shared memory.
  enum class SharedLayout { automatic, padded, dense };
  /// How threads hand data to the next stage. Shuffles serve two stages of one radix within a warp.
  enum class Exchange { automatic, shared, shuffle };
  /// `table` stores all L twiddle factors of a stage. `factored` stores about 2√L, and computes each of the L
  /// as a product of two of those.
  enum class Weights { automatic, table, factored };
  /// Whether SIMD lanes hold different lines (`batch`) or parts of one line (`line`).
  enum class Lanes { automatic, batch, line };

  /// The radix of each stage, from the shortest span up, and the length that each pass over memory covers.
  /// The product of either list is the network's length.
  std::vector<int> radices;
  std::vector<long long> passes;
  int items_per_thread = 0;                              // GPU
  int problems_per_block = 0;                            // GPU
  SharedLayout shared_layout = SharedLayout::automatic;  // GPU
  Exchange exchange = Exchange::automatic;               // GPU
  Weights weights = Weights::automatic;
  Lanes lanes = Lanes::automatic;  // CPU
  std::string method;              // of a function that has several, such as a solver
  /// On a GPU, where a line takes several passes: how many lines go through all of them before the next
  /// start. The workspace holds only one such chunk, by default of up to 1 GiB. Smaller ones are slower.
  int problems_per_chunk = 0;
};

namespace detail {

/// What an entry of a tuning file is looked up by.
struct PolicyKey {
  std::string name;      ///< the entry's operator
  std::string type;      ///< its element type, as NumPy names it: "complex64"
  long long length = 0;  ///< the network's length
  bool strided = false;  ///< the lines are interleaved, as the columns of a row-major matrix are

  friend bool operator==(const PolicyKey& a, const PolicyKey& b) {
    return a.length == b.length && a.strided == b.strided && a.name == b.name && a.type == b.type;
  }
};

inline constexpr const char* default_source = "the default heuristic";

struct SourcedPolicy {
  Policy policy;
  std::string source;  // for people: "the caller", "configs/sm_90.json, entry 3 (modelled)"
  int network = -1;    // which of the plan's networks it is for, if any
};

}  // namespace detail
}  // namespace bplg
