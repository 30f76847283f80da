// A policy says how a network runs. It changes speed and rounding, never meaning.
// A field left at its default is filled in by the back end's default heuristic.
#pragma once

#include <string>
#include <vector>

namespace bplg {

struct Policy {
  // `padded` takes the strides with the fewest bank conflicts; `dense` takes the least shared memory.
  enum class SharedLayout { automatic, padded, dense };
  // How threads hand data to the next stage. Shuffles serve two stages of one radix within a warp.
  enum class Exchange { automatic, shared, shuffle };
  // `table` stores every weight; `factored` stores about 2√L of a stage's L and multiplies two.
  enum class Weights { automatic, table, factored };
  // Whether SIMD lanes hold different problems (`batch`) or parts of one (`line`).
  enum class Lanes { automatic, batch, line };

  std::vector<int> radices;       // of the stages, from the shortest span up; their product is the length
  std::vector<long long> passes;  // the length that each pass over memory covers; likewise
  int items_per_thread = 0;       // GPU
  int problems_per_block = 0;     // GPU
  SharedLayout shared_layout = SharedLayout::automatic;  // GPU
  Exchange exchange = Exchange::automatic;               // GPU
  Weights weights = Weights::automatic;
  Lanes lanes = Lanes::automatic;  // CPU
  std::string method;              // of a function that has several, such as a solver
};

namespace detail {

// What a tuning file's entry is looked up by.
struct PolicyKey {
  std::string name;  // of the operator
  std::string type;  // of its elements, as NumPy names it: "complex64"
  long long length = 0;
  bool strided = false;  // neighbouring problems, not a problem's own elements, are adjacent in memory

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
