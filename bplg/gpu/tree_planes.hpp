// Interleaved lines in shared memory, as strips and rows stage them: a plane for each array, row after row.
#pragma once

#include <bplg/gpu/tree_arrays.hpp>

namespace bplg::detail::gpu {

template <class Shape, class Output, class... Inputs>
class TreePlanes {
 public:
  using Out = typename Output::Value;
  static constexpr int inputs = sizeof...(Inputs);
  static constexpr int rows = Shape::length > 0 ? Shape::length : Shape::tile;

  template <class Source>
  static constexpr int row_bytes = Shape::lines* Source::bytes;

  BPLG_DEVICE explicit TreePlanes(char* shared) : shared_(shared) {}

  BPLG_DEVICE void write(int item, const Out& value) const {
    store<sizeof(Out)>(own_run<Output, inputs>() + item * row_bytes<Output>, value);
  }
  BPLG_DEVICE Out written(int item) const {
    return load<Out, sizeof(Out)>(own_run<Output, inputs>() + item * row_bytes<Output>);
  }

 protected:
  // Of array K: an input, or after them the output.
  template <int K>
  BPLG_DEVICE char* plane() const {
    constexpr int offset = offset_of(K < inputs ? K : host());
    return shared_ + offset;
  }

  template <class Source, int K>
  BPLG_DEVICE char* own_run() const {
    const unsigned t = thread_index();
    return plane<K>() + (Shape::run_of(t) * Shape::items * Shape::lines + Shape::line_of(t)) * Source::bytes;
  }

 private:
  static BPLG_DEVICE constexpr int offset_of(int k) {
    constexpr int bytes[] = {(Inputs::staged ? plane_bytes(Shape::lines, rows, Inputs::bytes) : 0)...};
    int offset = 0;
    for (int j = 0; j < k; ++j) offset += bytes[j];
    return offset;
  }

  // The input whose place the output takes. With none of its size, it follows them all.
  static BPLG_DEVICE constexpr int host() {
    constexpr bool fits[] = {(Inputs::staged && Inputs::bytes == Output::bytes)...};
    int k = inputs - 1;  // the last, which held inputs are the least likely to pass through
    while (k >= 0 && !fits[k]) --k;
    return k < 0 ? inputs : k;
  }

  char* shared_;
};

}  // namespace bplg::detail::gpu
