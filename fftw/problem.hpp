// What one of FFTW's planners is asked for. The basic and advanced interfaces are cases of the guru one: a
// list of transformed dimensions and a list of loops round them.
#pragma once

#include <bplg/algorithms/r2r.hpp>

#include <array>
#include <cstddef>

namespace bplg::fftw {

enum class Family { dft, r2c, c2r, r2r, split_dft, split_r2c, split_c2r };

// As in the names of FFTW's functions.
const char* name_of(Family family);

int inputs_of(Family family);
int arrays_of(Family family);

// The inputs, then the outputs.
using Addresses = std::array<void*, 4>;

inline constexpr int forward_sign = -1;

// The arguments that every interface has.
struct Call {
  ElementType real;
  Family family;
  Addresses arrays;
  int sign = forward_sign;     // for dft
  const int* kinds = nullptr;  // for r2r: FFTW's number for each dimension
};

// As FFTW's iodim and iodim64. The strides count the elements of each array.
template <class Integer>
struct IoDim {
  Integer n, in, out;
};
using Dimensions = std::vector<IoDim<Size>>;

struct Problem {
  ElementType real;
  Family family;
  Addresses arrays;
  bool backward;
  std::vector<R2rKind> kinds;
  Dimensions transformed, loops;

  // Array i, with no data. The loops are its first axes.
  OutputView layout(int i) const;

  std::string describe() const;
};

// Fortran lists dimensions from the fastest.
enum class Order { c, fortran };

// Where the advanced interface finds the elements of one array.
struct Embedding {
  const int* lengths = nullptr;  // of the array that it is part of; null if that is itself
  int stride = 1, distance = 0;
};

// These throw ArgumentError for what FFTW's manual does not allow.
Problem advanced(const Call& call, Order order, int rank, const int* n, int howmany = 1, Embedding in = {},
                 Embedding out = {});
Problem guru(const Call& call, Dimensions transformed, Dimensions loops, Order of_kinds = Order::c);
Dimensions dimensions(int rank, const IoDim<int>* each);
Dimensions dimensions(int rank, const IoDim<std::ptrdiff_t>* each);
Dimensions dimensions(int rank, const int* n, const int* in, const int* out);

}  // namespace bplg::fftw
