// A dense array on the host that owns its memory. Copies share it.
#pragma once

#include <bplg/core/view.hpp>

#include <memory>

namespace bplg::cli {

class HostArray : public OutputView {
 public:
  // Its elements are not set. One that is larger than the machine's memory is refused before allocating.
  HostArray(ElementType type, const Dims& shape, bool column_major = false);

  // The same values and order in another type. Complex values do not become real.
  HostArray converted(ElementType type) const;

 private:
  std::shared_ptr<void> memory_;
};

Dims dense_strides(const Dims& shape, bool column_major);

}  // namespace bplg::cli
