// Hard arguments for user::Functions, and what <cmath> makes of them.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <vector>

#include "operators/functions.hpp"

namespace bplg::test {

template <class T>
using FiveResults = Tuple<T, T, T, T, T>;

// Every pair of 32 values.
template <class T>
std::vector<Tuple<T, T>> hard_arguments() {
  using Limits = std::numeric_limits<T>;
  const T whole = 1 / Limits::epsilon();  // from here up, a number has no fraction bits
  const T sizes[] = {0,
                     Limits::min(),
                     T(0.25),
                     std::nextafter(T(0.5), T(0)),
                     T(0.5),
                     1,
                     T(1.5),
                     T(2.5),
                     3,
                     T(20.75),
                     whole - T(0.5),
                     whole,
                     whole + 1,
                     Limits::max(),
                     Limits::infinity(),
                     Limits::quiet_NaN()};
  std::vector<Tuple<T, T>> all;
  for (int i = 0; i < 32; ++i) {
    for (int j = 0; j < 32; ++j)
      all.push_back(bplg::tuple(i < 16 ? sizes[i] : -sizes[i - 16], j < 16 ? sizes[j] : -sizes[j - 16]));
  }
  return all;
}

// floor and round are exact, as are all signs, infinities and NaNs. The rest may be out by 4 ulps.
template <class T>
void expect_cmath(const Tuple<T, T>& arguments, const FiveResults<T>& results) {
  using Limits = std::numeric_limits<T>;
  const T x = element<0>(arguments);
  const T y = element<1>(arguments);
  const auto check = [&](const char* name, T got, T expected, int ulps) {
    const T ulp = std::fmax(Limits::epsilon() * std::abs(expected), Limits::denorm_min());
    const bool is_near =
        got == expected || (std::isfinite(expected) && std::abs(got - expected) <= ulps * ulp);
    EXPECT_TRUE(std::isnan(expected) ? std::isnan(got)
                                     : is_near && std::signbit(got) == std::signbit(expected))
        << name << " of " << x << ", " << y << " is " << got << ", not " << expected;
  };
  check("floor", element<0>(results), std::floor(x), 0);
  check("round", element<1>(results), std::round(x), 0);
  check("tanh", element<2>(results), std::tanh(x), 4);
  check("pow", element<3>(results), std::pow(x, y), 4);
  check("atan2", element<4>(results), std::atan2(x, y), 4);
}

}  // namespace bplg::test
