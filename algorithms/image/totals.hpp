// One number for each image. A pass turns each part of a line into one element, until one is left.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail::imaging {

// So few that a sum in float loses little, and that a GPU has a thread for each of many parts.
inline constexpr int reduced_part = 64;

struct Reducing {
  using Network = Serial<>;

  static SerialShape shape(int /*length*/) { return {reduced_part, 0, 0, 0, true}; }
};

// Σ x or Σ x², over a divisor.
template <class T>
struct Total : Reducing {
  static constexpr const char* name = "total";

  T divisor;
  int power;

  template <class Line>
  BPLG_FN void operator()(const Line& line) const {
    typename Line::Value sum(0);
    for (int i = line.first; i < line.last; ++i) {
      const auto x = line.read(i);
      sum = sum + (power == 2 ? x * x : x);
    }
    line.write(line.first / reduced_part, sum / divisor);
  }
};

// Of those that are not NaN.
struct Least : Reducing {
  static constexpr const char* name = "least";

  template <class Line>
  BPLG_FN void operator()(const Line& line) const {
    auto least = line.read(line.first);
    for (int i = line.first + 1; i < line.last; ++i) {
      const auto x = line.read(i);
      least = bplg::select(bplg::is_nan(least), x, bplg::min(least, x));
    }
    line.write(line.first / reduced_part, least);
  }
};

}  // namespace bplg::detail::imaging
