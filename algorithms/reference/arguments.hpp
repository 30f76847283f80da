// What a reference takes for an array: a view of host memory, or an Eigen object.
#pragma once

#include <bplg/interop/eigen.hpp>

#include <memory>

namespace bplg::reference {

/// What a reference takes for an array. A view of host memory converts to either, and so does an Eigen
/// object. An input may also be an Eigen expression. An output is not resized.
class Input : public InputView {
 public:
  Input(const InputView& view) : InputView(view) {}  // NOLINT(google-explicit-constructor)

  // An expression such as a + b is evaluated into a matrix that lives as long as this.
  template <class Object, class = std::enable_if_t<detail::is_eigen<Object>>>
  Input(const Object& object) : Input(from(object)) {}  // NOLINT(google-explicit-constructor)

 private:
  template <class Object>
  static Input from(const Object& object) {
    if constexpr (detail::is_stored<const Object>) {
      return Input(bplg::view(object));
    } else {
      const auto value = std::make_shared<const typename Object::PlainObject>(object);
      Input input(bplg::view(*value));
      input.value_ = value;
      return input;
    }
  }

  std::shared_ptr<const void> value_;
};
class Output : public OutputView {
 public:
  Output(const OutputView& view) : OutputView(view) {}  // NOLINT(google-explicit-constructor)

  // It is not resized: lengths come from the output's shape.
  template <class Object, class = std::enable_if_t<detail::is_eigen<Object>>>
  Output(Object&& object)  // NOLINT(google-explicit-constructor, bugprone-forwarding-reference-overload)
      : OutputView(bplg::view(object)) {}
};

}  // namespace bplg::reference
