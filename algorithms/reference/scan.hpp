// The references of <bplg/algorithms/scan.hpp>: one element after another, from the left.
#pragma once

#include <bplg/algorithms/reference/butterfly.hpp>
#include <bplg/algorithms/scan.hpp>

namespace bplg::reference {

// Integers wrap around at the output's width.
void scan(const Input& in, const Output& out, const Options& options = {});

// `combine` sees double for float, and long double for double.
template <class Combine, class In, class Out,
          class = std::enable_if_t<!detail::is_eigen<Combine>, detail::IfCombiner<Combine>>>
void scan(const Combine& combine, const In& in, Out&& out, const Options& options = {}) {
  namespace plain = detail::plain;
  plain::map_typed(std::tuple<>(), in, out, options, [&](auto x, plain::Problem& /*problem*/) {
    for (std::size_t i = 1; i < x.size(); ++i) x[i] = combine(x[i - 1], x[i]);
    return plain::to_lines(x);
  });
}

}  // namespace bplg::reference
