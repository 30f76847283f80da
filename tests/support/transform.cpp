#include "tests/support/transform.hpp"

#include <bplg/algorithms/reference.hpp>

namespace bplg::test {
namespace {

// Calls use(direct, planner, reference, options) with the functions and the options of the transform's
// family.
template <class Use>
auto dispatch(const Transform& transform, const Use& use) {
  const FftOptions& common = transform;
  RfftOptions half(common);
  half.lengths = transform.lengths;
  DhtOptions hartley(common);
  hartley.separable = transform.separable;
  // clang-format off
  switch (transform.function) {
    case Function::fft:   return use(fft,   plan_fft,   reference::fft,   common);
    case Function::ifft:  return use(ifft,  plan_ifft,  reference::ifft,  common);
    case Function::rfft:  return use(rfft,  plan_rfft,  reference::rfft,  half);
    case Function::irfft: return use(irfft, plan_irfft, reference::irfft, common);
    case Function::dht:   return use(dht,   plan_dht,   reference::dht,   hartley);
    case Function::idht:  return use(idht,  plan_idht,  reference::idht,  hartley);
    case Function::dct:   return use(dct,   plan_dct,   reference::dct,   transform);
    case Function::idct:  return use(idct,  plan_idct,  reference::idct,  transform);
    case Function::dst:   return use(dst,   plan_dst,   reference::dst,   transform);
    default:              return use(idst,  plan_idst,  reference::idst,  transform);
  }
  // clang-format on
}

Dims halved(Dims shape, const Options& options) {
  Size& length = shape[detail::resolve_axes(options, shape.size()).back()];
  length = length / 2 + 1;
  return shape;
}

}  // namespace

Transform Transform::along(std::vector<int> chosen) const {
  Transform other = *this;
  other.axes = std::move(chosen);
  return other;
}

Transform Transform::with(Norm chosen) const {
  Transform other = *this;
  other.norm = chosen;
  return other;
}

Transform Transform::inverse() const {
  Transform other = *this;
  other.function = static_cast<Function>(static_cast<int>(function) ^ 1);
  other.real_input = false;
  return other;
}

Transform Transform::fitted_to(const Dims& shape) const {
  Transform other = *this;
  other.lengths.clear();
  for (const int axis : detail::resolve_axes(*this, shape.size())) other.lengths.push_back(shape[axis]);
  return other;
}

ElementType Transform::input_type(ElementType precision) const {
  return is_fourier() && function != Function::rfft && !real_input ? complex_type(precision)
                                                                   : real_type(precision);
}

ElementType Transform::output_type(ElementType precision) const {
  return function <= Function::rfft ? complex_type(precision) : real_type(precision);
}

Dims Transform::input_shape(const Dims& shape) const {
  return function == Function::irfft ? halved(shape, *this) : shape;
}

Dims Transform::output_shape(const Dims& shape) const {
  return function == Function::rfft ? halved(shape, *this) : shape;
}

Plan Transform::plan(const InputView& in, const OutputView& out) const {
  return dispatch(*this,
                  [&](auto, auto planner, auto, const auto& options) { return planner(in, out, options); });
}

void Transform::operator()(const InputView& in, const OutputView& out) const {
  dispatch(*this, [&](auto direct, auto, auto, const auto& options) { direct(in, out, options); });
}

Array Transform::result(const Array& in, const Dims& shape) const {
  Array out(output_type(in.type()), output_shape(shape), in.device());
  (in.shape() == shape ? *this : fitted_to(shape))(in, out);
  return out;
}

Array Transform::expected(const Array& in, const Dims& shape) const {
  Array out(output_type(float64), output_shape(shape));
  dispatch(fitted_to(shape),
           [&](auto, auto, auto reference, const auto& options) { reference(in.host(), out, options); });
  return out;
}

std::ostream& operator<<(std::ostream& stream, const Transform& transform) {
  constexpr const char* functions[] = {"fft",  "ifft", "rfft", "irfft", "dht",
                                       "idht", "dct",  "idct", "dst",   "idst"};
  stream << functions[static_cast<int>(transform.function)];
  if (transform.has_types()) stream << transform.type;
  if (transform.real_input) stream << " of reals";
  if (transform.separable) stream << " separable";
  if (transform.norm != Norm::backward) stream << (transform.norm == Norm::ortho ? " ortho" : " forward");
  if (transform.orthogonalize) stream << " orthogonalize=" << *transform.orthogonalize;
  if (!transform.axes.empty()) stream << " along " << Dims(transform.axes);
  return stream;
}

}  // namespace bplg::test
