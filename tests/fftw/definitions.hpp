// What FFTW's manual says that a plan computes, as direct sums in long double.
#pragma once

#include <fftw3.h>
#include <gtest/gtest.h>

#include <complex>
#include <functional>
#include <vector>

// FFTW(name) is fftw_name or fftwf_name, as T is double or float.
#define FFTW(name) bplg::test::by_precision<T>(fftw_##name, fftwf_##name)

namespace bplg::test {

template <class T, class Double, class Single>
auto by_precision(Double* for_double, Single* for_float) {
  if constexpr (std::is_same_v<T, double>) {
    return for_double;
  } else {
    return for_float;
  }
}

enum class FftwFamily { dft, r2c, c2r, r2r };

// In the terms of the guru interface.
struct FftwProblem {
  FftwFamily family;
  std::vector<fftw_iodim> dims, loops = {};
  int sign = FFTW_FORWARD;
  std::vector<fftw_r2r_kind> kinds = {};
};

// Where the elements of one array lie in a buffer of reals. Element i has its parts at re + i · unit and
// im + i · unit.
struct Place {
  long re, im = -1, unit = 1;

  static Place interleaved(long first) { return {first, first + 1, 2}; }
};

// Whether `after` is `before` with the problem's output in it, and nothing else changed.
testing::AssertionResult is_solved(const FftwProblem& problem, Place in, Place out,
                                   const std::vector<double>& before, const std::vector<double>& after,
                                   double tolerance);

// Converts to any pointer, as the arrays of FFTW's functions have several types.
struct AnyArray {
  void* data;

  template <class U>
  operator U*() const {  // NOLINT(google-explicit-constructor)
    return static_cast<U*>(data);
  }
};

// Random reals, in which a test lays out its arrays.
template <class T>
class Buffer {
 public:
  explicit Buffer(long size) : values_(size) {
    unsigned state = 1;
    for (T& value : values_)
      value = static_cast<T>((state = state * 1664525 + 1013904223) >> 8) / (1 << 23) - 1;
    before_.assign(values_.begin(), values_.end());
  }

  AnyArray at(long index) { return {values_.data() + index}; }

  // Since it was made.
  bool is_unchanged() const { return std::equal(before_.begin(), before_.end(), values_.begin()); }
  testing::AssertionResult holds(const FftwProblem& problem, Place in, Place out) const {
    return is_solved(problem, in, out, before_, {values_.begin(), values_.end()},
                     std::is_same_v<T, double> ? 2e-15 : 1e-6);
  }

 private:
  std::vector<T> values_;
  std::vector<double> before_;
};

template <class T>
class Fftw : public testing::Test {};
using FftwPrecisions = testing::Types<double, float>;
TYPED_TEST_SUITE(Fftw, FftwPrecisions, );

}  // namespace bplg::test
