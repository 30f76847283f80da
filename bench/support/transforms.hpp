// The transform problems that the CPU and GPU programs share, and how any library's answer is checked.
#pragma once

#include <bplg/algorithms/all.hpp>

#include "bench/support/data.hpp"
#include "bench/support/harness.hpp"

namespace bplg::bench {

enum class Family { fft, rfft, dht, dct2, dct4, dst2 };

// Forward, unnormalised and out of place.
struct Problem {
  Family family;
  bool is_double;
  Dims shape;    // of the input; the first axis is the batch
  int axes = 1;  // how many are transformed, from axis 1 on
  // Tells a series apart in the names: "fft-cache".
  std::string series = {};

  Name name(const std::string& library) const;
  ElementType real_type() const { return is_double ? ElementType::float64 : ElementType::float32; }
  ElementType complex_type() const { return is_double ? ElementType::complex128 : ElementType::complex64; }
  ElementType input_type() const { return family == Family::fft ? complex_type() : real_type(); }
  ElementType output_type() const { return family <= Family::rfft ? complex_type() : real_type(); }
  Dims output_shape() const;

  Plan plan(const InputView& in, const OutputView& out) const;
};

// Plans a library's transform, and may overwrite both arrays in doing so. Returns what runs it.
using Library = std::function<std::function<void()>(const Problem&, const Data& in, const Data& out)>;

// On one CPU thread, or on more.
std::function<void()> with_bplg(const Problem& problem, const Data& in, const Data& out);
Library with_bplg_threads(int threads);

// At the ends of the batch, relative to the reference, or to the answer of `witness` if there is one.
double transform_error(const Problem& problem, const Data& in, const Data& out, const Library& witness = {});

// The libraries at one problem get the same arrays while they take turns.
void add_transform(const Problem& problem, Device device, const std::string& name, const Library& library,
                   const Library& witness = {});

}  // namespace bplg::bench
