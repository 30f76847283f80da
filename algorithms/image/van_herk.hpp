// An associative ∘ over a sliding window of k, at three operations an element, after van Herk, Gil and
// Werman. A line is cut into parts of k. Each window is then a suffix of one part and a prefix of the next:
//
//   y[i] = (x[i] ∘ … ∘ x[end − 1]) ∘ (x[end] ∘ … ∘ x[i + k − 1])
//
// Nothing is subtracted, so a NaN or a large value reaches only the windows that hold it.
#pragma once

#include <bplg/operator.hpp>

namespace bplg::detail::imaging {

// `Combine` has the ∘, and `finish` for a whole window.
template <class Combine>
struct VanHerk {
  static constexpr const char* name = "van_herk";
  using Network = Serial<>;

  int extent, before;
  Combine combine;

  SerialShape shape(int length) const {
    return {extent, before, extent - 1 - before, extent < length ? extent : length};
  }

  template <class Line>
  BPLG_FN void operator()(const Line& line) const {
    const int start = line.first - before, count = line.last - line.first;
    auto suffix = line.read(start + extent - 1);
    for (int j = extent - 1; j > 0; --j) {
      if (j < count) line.state(j) = suffix;
      suffix = combine(line.read(start + j - 1), suffix);
    }
    line.write(line.first, combine.finish(suffix));
    if (count == 1) return;
    auto prefix = line.read(start + extent);
    for (int j = 1;; prefix = combine(prefix, line.read(start + extent + j - 1))) {
      line.write(line.first + j, combine.finish(combine(line.state(j), prefix)));
      if (++j == count) return;
    }
  }
};

template <class T>
struct BoxMean {
  T extent;

  template <class V>
  BPLG_FN V operator()(const V& a, const V& b) const {
    return a + b;
  }
  template <class V>
  BPLG_FN V finish(const V& sum) const {
    return sum / extent;
  }
};

}  // namespace bplg::detail::imaging
