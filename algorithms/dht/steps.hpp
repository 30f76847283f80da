// The Hartley transform as steps of a chain. T is float or double.
#pragma once

#include <bplg/algorithms/fft/steps.hpp>

namespace bplg::detail {

// scale · the unnormalised transform, which is its own inverse but for a factor of `length`.
template <class T>
void append_dht(std::vector<Step>& steps, Size length, Primes primes, double scale = 1);

// Re − Im of complex values.
template <class T>
Step hartley_part_step(Size length);

// HartleyJoin, of four zipped arrays.
template <class T>
Step hartley_join_step(Size length);

}  // namespace bplg::detail
