// Any transform with its options, as a value, so that one test body serves them all.
// A transform's `shape` is that of its signal: the real side of rfft and irfft, else the output.
#pragma once

#include <bplg/algorithms/all.hpp>

#include "tests/support/arrays.hpp"

namespace bplg::test {

// Each is followed by its inverse.
enum class Function { fft, ifft, rfft, irfft, dht, idht, dct, idct, dst, idst };

inline constexpr ElementType float32 = ElementType::float32;
inline constexpr ElementType float64 = ElementType::float64;
inline constexpr ElementType complex64 = ElementType::complex64;
inline constexpr ElementType complex128 = ElementType::complex128;

struct Transform : DctOptions {
  Transform(Function chosen, int chosen_type = 2) : function(chosen) { type = chosen_type; }

  Function function;
  bool real_input = false;    // for fft and ifft
  bool separable = false;     // for dht and idht
  std::vector<Size> lengths;  // for rfft

  Transform along(std::vector<int> chosen) const;
  Transform with(Norm chosen) const;
  Transform inverse() const;

  bool is_fourier() const { return function <= Function::irfft; }
  bool has_types() const { return function >= Function::dct; }
  bool is_cosine() const { return function == Function::dct || function == Function::idct; }

  // `precision` is float32 or float64.
  ElementType input_type(ElementType precision) const;
  ElementType output_type(ElementType precision) const;
  Dims input_shape(const Dims& shape) const;
  Dims output_shape(const Dims& shape) const;

  Plan plan(const InputView& in, const OutputView& out) const;
  void operator()(const InputView& in, const OutputView& out) const;

  // These pad or truncate `in` to `shape`, and return a new row-major array: the library's result beside the
  // input, and the reference's on the host in double precision.
  Array result(const Array& in, const Dims& shape) const;
  Array expected(const Array& in, const Dims& shape) const;

  // With rfft's lengths set to those of `shape`.
  Transform fitted_to(const Dims& shape) const;
};

std::ostream& operator<<(std::ostream& stream, const Transform& transform);

}  // namespace bplg::test
