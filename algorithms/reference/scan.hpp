// The references of scan, reduce and recurrence: one element after another.
#pragma once

#include <bplg/algorithms/recurrence.hpp>
#include <bplg/algorithms/reduce.hpp>
#include <bplg/algorithms/reference/butterfly.hpp>

namespace bplg::reference {

/// One element after another. Integers wrap around at the output's width.
void scan(const Input& in, const Output& out, const ScanOptions& options = {});
void reduce(const Input& in, const Output& out, const ReduceOptions& options = {});
void recurrence(const Input& a, const Input& b, const Output& h, const RecurrenceOptions& options = {});
void recurrence(const Input& a, const Input& b, const Input& initial, const Output& h,
                const RecurrenceOptions& options = {});

/// With your own function, which sees double for float, and long double for double.
template <class Combine, class In, class Out,
          class = std::enable_if_t<!detail::is_eigen<Combine>, detail::IfCombiner<Combine>>>
void scan(const Combine& combine, const In& in, Out&& out, const ScanOptions& options = {}) {
  namespace plain = detail::plain;
  plain::map_typed(std::tuple<>(), in, out, options, [&](auto x, plain::Problem& /*problem*/) {
    if (options.reverse) std::reverse(x.begin(), x.end());
    for (std::size_t i = 1; i < x.size(); ++i) x[i] = combine(x[i - 1], x[i]);
    if (options.exclusive) {
      if constexpr (detail::has_identity<Combine>) {
        x.insert(x.begin(), detail::identity_of<typename decltype(x)::value_type>(combine));
        x.pop_back();
      } else {
        detail::fail(detail::needs_identity);
      }
    }
    if (options.reverse) std::reverse(x.begin(), x.end());
    return plain::to_lines(x);
  });
}
template <class Combine, class In, class Out,
          class = std::enable_if_t<!detail::is_eigen<Combine>, detail::IfCombiner<Combine>>>
void reduce(const Combine& combine, const In& in, Out&& out, const Options& options = {}) {
  namespace plain = detail::plain;
  plain::map_typed(std::tuple<>(), in, out, options, [&](auto x, plain::Problem& /*problem*/) {
    for (std::size_t i = 1; i < x.size(); ++i) x[0] = combine(x[0], x[i]);
    x.resize(1);
    return plain::to_lines(x);
  });
}

}  // namespace bplg::reference
