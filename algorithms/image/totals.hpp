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

// What each element adds. The last two are 0 unless it is finite, and then its size or 1.
enum class Term { value, square, finite_size, finite_count };

// The sum of the terms, over a divisor.
template <class T>
struct Total : Reducing {
  static constexpr const char* name = "total";

  T divisor;
  Term term;

  template <class Line>
  BPLG_FN void operator()(const Line& line) const {
    typename Line::Value sum(0);
    for (int i = line.first; i < line.last; ++i) {
      const auto x = line.read(i);
      if (term == Term::value || term == Term::square)
        sum = sum + (term == Term::value ? x : x * x);
      else
        sum = sum + bplg::select(bplg::is_finite(x),
                                 term == Term::finite_size ? bplg::abs(x) : decltype(x)(1), T{0});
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
