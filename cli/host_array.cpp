#include "cli/host_array.hpp"

#include <bplg/algorithms/reference/elements.hpp>
#include <bplg/runtime/system.hpp>

#include <cstdlib>

namespace bplg::cli {
namespace {

void* allocate(ElementType type, const Dims& shape) {
  constexpr Size cache_line = 64;
  const Size bytes = detail::checked_count(shape) * size_of(type);
  const bool fits = detail::fits_in_memory(bytes);
  void* const data = fits ? std::aligned_alloc(cache_line, (bytes / cache_line + 1) * cache_line) : nullptr;
  if (data == nullptr) {
    detail::fail<MemoryError>("an array of ", name_of(type), " and shape ", shape, " needs ", bytes,
                              " bytes, which is more memory than this machine has");
  }
  return data;
}

}  // namespace

Dims dense_strides(const Dims& shape, bool column_major) {
  detail::checked_count(shape);
  if (!column_major) return detail::row_major_strides(shape);
  Dims strides;
  Size stride = 1;
  for (const Size length : shape) {
    strides.push_back(stride);
    stride *= std::max<Size>(length, 1);
  }
  return strides;
}

HostArray::HostArray(ElementType type, const Dims& shape, bool column_major)
    : OutputView(allocate(type, shape), type, shape, dense_strides(shape, column_major)),
      memory_(data(), std::free) {}

HostArray HostArray::converted(ElementType to) const {
  if (to == type()) return *this;
  if (detail::holds_complex(type()) && !detail::holds_complex(to)) {
    detail::fail("cannot convert ", name_of(type()), " to ", name_of(to),
                 " without losing the imaginary parts");
  }
  HostArray result(to, shape(), strides() != detail::row_major_strides(shape()));
  constexpr Size chunk = 4096;
  std::vector<detail::Wide> values(chunk);
  for (Size first = 0; first < size(); first += chunk) {
    const Dims count(std::min(chunk, size() - first));
    detail::read_elements({static_cast<const char*>(data()) + first * size_of(type()), type(), count},
                          values.data());
    detail::write_elements(values.data(),
                           {static_cast<char*>(result.data()) + first * size_of(to), to, count});
  }
  return result;
}

}  // namespace bplg::cli
