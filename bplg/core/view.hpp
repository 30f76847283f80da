// A view is a pointer, an element type, a shape, strides in elements, and a device. It owns nothing.
// Element (i, j, …) is data[i · strides[0] + j · strides[1] + …]; a stride may be negative, or zero on an
// input.
#pragma once

#include <bplg/core/device.hpp>
#include <bplg/core/dims.hpp>
#include <bplg/core/element_type.hpp>

#include <tuple>

namespace bplg {

// A view to read from, of any element type.
class InputView {
 public:
  InputView(const void* data, ElementType type, const Dims& shape, Device device = {});
  InputView(const void* data, ElementType type, const Dims& shape, const Dims& strides, Device device = {});

  const void* data() const { return data_; }
  ElementType type() const { return type_; }
  Device device() const { return device_; }
  const Dims& shape() const { return shape_; }
  const Dims& strides() const { return strides_; }
  int rank() const { return shape_.size(); }
  Size size() const { return size_; }

 private:
  const void* data_;
  ElementType type_;
  Device device_;
  Size size_;
  Dims shape_, strides_;
};

// A view to write to, of any element type.
class OutputView : public InputView {
 public:
  // Not inline: GCC would see fresh memory go to a pointer to const, and warn that it is read uninitialised.
  OutputView(void* data, ElementType type, const Dims& shape, Device device = {});
  OutputView(void* data, ElementType type, const Dims& shape, const Dims& strides, Device device = {});

  void* data() const { return const_cast<void*>(InputView::data()); }
};

template <class T>
class View : public std::conditional_t<std::is_const_v<T>, InputView, OutputView> {
  using Base = std::conditional_t<std::is_const_v<T>, InputView, OutputView>;

 public:
  using Value = T;

  View(T* data, const Dims& shape, Device device = {}) : Base(data, element_type_of<T>, shape, device) {}
  View(T* data, const Dims& shape, const Dims& strides, Device device = {})
      : Base(data, element_type_of<T>, shape, strides, device) {}

  // From View<float> to View<const float>.
  template <class Writable,
            class = std::enable_if_t<std::is_same_v<const Writable, T> && !std::is_const_v<Writable>>>
  View(const View<Writable>& view) : Base(view) {}  // NOLINT(google-explicit-constructor)

  T* data() const { return static_cast<T*>(Base::data()); }
};

// Several arrays that an operator reads, or writes, side by side. Inputs broadcast as in NumPy.
template <class... T>
struct Zip {
  std::tuple<View<T>...> views;
};

template <class... T>
Zip<T...> zip(const View<T>&... views) {
  return {{views...}};
}

namespace detail {

// The offsets, in elements, of the first and last element in memory. Zero for an empty view.
struct Reach {
  Size lowest = 0, highest = 0;
};
Reach reach_of(const Dims& shape, const Dims& strides);

void check_within(const InputView& view, Size container_size);

template <class Container>
using DataOf = decltype(std::declval<Container&>().data());

// Thrust's device containers hand out a pointer wrapped in a class.
template <class Container, class... Layout>
auto view_of_container(Container& container, const Layout&... layout) {
  const auto checked = [&](auto* data, Device device) {
    View<std::remove_pointer_t<decltype(data)>> result(data, layout..., device);
    check_within(result, static_cast<Size>(container.size()));
    return result;
  };
  if constexpr (std::is_pointer_v<DataOf<Container>>) {
    return checked(container.data(), Device::cpu());
  } else {
    return checked(container.data().get(), Device::cuda());
  }
}

// Specialised for a container whose data() and size() do not describe it, such as an Eigen block.
template <class Container, class = void>
inline constexpr bool has_own_view = false;

template <class Container>
using IfContainer = std::enable_if_t<valid<DataOf, Container> && !has_own_view<std::remove_cv_t<Container>>>;

}  // namespace detail

// Views of raw memory, on the host unless `device` says otherwise. A null pointer will do for planning.
template <class T>
View<T> view(T* data, const Dims& shape, Device device = {}) {
  return {data, shape, device};
}

template <class T>
View<T> view(T* data, const Dims& shape, const Dims& strides, Device device = {}) {
  return {data, shape, strides, device};
}

// Views of std::vector, std::array, thrust::device_vector and their like, checked against their size.
template <class Container, class = detail::IfContainer<Container>>
auto view(Container& container) {
  return detail::view_of_container(container, Dims(container.size()));
}

template <class Container, class = detail::IfContainer<Container>>
auto view(Container& container, const Dims& shape) {
  return detail::view_of_container(container, shape);
}

template <class Container, class = detail::IfContainer<Container>>
auto view(Container& container, const Dims& shape, const Dims& strides) {
  return detail::view_of_container(container, shape, strides);
}

}  // namespace bplg
