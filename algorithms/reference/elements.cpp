#include <bplg/algorithms/reference/elements.hpp>

namespace bplg::detail {
namespace {

template <class T>
Wide widen(const T& value) {
  if constexpr (is_complex<T>) {
    return {widen(value.re).real(), widen(value.im).real()};
  } else {
    return static_cast<long double>(static_cast<Computed<T>>(value));
  }
}

template <class T>
T narrow(const Wide& value) {
  if constexpr (is_complex<T>) {
    return {narrow<decltype(T::re)>(value.real()), narrow<decltype(T::im)>(value.imag())};
  } else {
    return static_cast<T>(static_cast<Computed<T>>(value.real()));
  }
}

// Calls visit(address) with each element in row-major order, as a pointer to its own type.
template <class Visit, class... Types>
void for_each_element(const InputView& view, List<Types...> /*types*/, const Visit& visit) {
  if (!view.device().is_cpu()) {
    fail("references and compare work on host memory, but a view is on ", view.device().name(),
         "; copy it to the host");
  }
  if (view.size() > 0 && view.data() == nullptr) fail("a view of shape ", view.shape(), " is a null pointer");
  const auto walk = [&](auto* first) {
    std::vector<Size> index(view.rank(), 0);
    Size offset = 0;
    for (Size done = 0; done < view.size(); ++done) {
      visit(first + offset);
      for (int axis = view.rank() - 1; axis >= 0; --axis) {
        offset += view.strides()[axis];
        if (++index[axis] < view.shape()[axis]) break;
        offset -= index[axis] * view.strides()[axis];
        index[axis] = 0;
      }
    }
  };
  void* const data = const_cast<void*>(view.data());
  ((view.type() == element_type_of<Types> ? walk(static_cast<Types*>(data)) : void()), ...);
}

}  // namespace

void read_elements(const InputView& view, Wide* values) {
  for_each_element(view, ElementTypes{}, [&](const auto* element) { *values++ = widen(*element); });
}

void write_elements(const Wide* values, const OutputView& view) {
  for_each_element(view, ElementTypes{}, [&](auto* element) {
    *element = narrow<std::remove_pointer_t<decltype(element)>>(*values++);
  });
}

}  // namespace bplg::detail
