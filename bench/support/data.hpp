// A row-major array for a benchmark, on the host or a GPU. Copies share the memory.
#pragma once

#include <bplg/core/view.hpp>

#include <functional>
#include <memory>

namespace bplg::bench {

class Data : public OutputView {
 public:
  // The elements are not set.
  Data(ElementType type, const Dims& shape, Device device = {});

  Size bytes() const { return size() * size_of(type()); }

  // Real and complex elements have parts uniform on (−1, 1), integers random bits: the same on every call.
  // This and `poison` do nothing to a GPU's array in a run that only models time.
  void fill_random() const;

  void fill_bytes(unsigned char value) const;

  // Sets every bit, so that a result which was never written, or is left from another case, reads as NaN.
  void poison() const;

  // From a host array of this type and shape.
  void assign(const Data& host) const;

  // Index `i` of the first axis, on the host, with that axis kept at length 1.
  Data slice_on_host(Size i) const;

  // `count` elements that are `stride` apart, from element number `first`, on the host.
  Data line_on_host(Size first, Size count, Size stride) const;

 private:
  Data(std::shared_ptr<void> memory, ElementType type, const Dims& shape, Device device);
  void copy_to_host(void* destination, Size first, Size count) const;
  void repeat(const void* tile, Size tile_bytes) const;

  std::shared_ptr<void> memory_;
};

// What `compute` gives for one index of a problem's batch. The libraries at a problem follow one another, so
// the last problem's answers are kept.
Data reference_answer(const std::string& problem, Size index, const std::function<Data()>& compute);

}  // namespace bplg::bench
