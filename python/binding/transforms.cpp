// Each transform takes (x, out, axes, norm, context), and then the options of its family.
#include <bplg/algorithms/dct.hpp>
#include <bplg/algorithms/dht.hpp>
#include <bplg/algorithms/rfft.hpp>

#include "python/binding/call.hpp"

namespace bplg::python {
namespace {

template <class FamilyOptions>
FamilyOptions transform_options(Axes axes, int norm, const Context& context) {
  auto options = options_for<FamilyOptions>(std::move(axes), context);
  options.norm = static_cast<Norm>(norm);
  return options;
}

// A complex array as a real one with a last axis of 2, which a real transform takes for more of the batch.
OutputView as_real(const InputView& view) {
  Dims shape = view.shape(), strides = view.strides();
  if (detail::holds_complex(view.type())) {
    for (int axis = 0; axis < view.rank(); ++axis) strides[axis] *= 2;
    shape.push_back(2);
    strides.push_back(1);
  }
  return {const_cast<void*>(view.data()), detail::part_type(view.type()), shape, strides, view.device()};
}

void bind_plain(nb::module_& module, Function<FftOptions> function) {
  module.def(function.name,
             [function](nb::handle x, nb::handle out, Axes axes, int norm, const Context& context) {
               auto options = transform_options<FftOptions>(std::move(axes), norm, context);
               function(Array(x).input(), Array(out).output(), options, context, norm);
             });
}

void call_rfft(nb::handle x, nb::handle out, Axes axes, int norm, const Context& context,
               std::vector<Size> lengths) {
  auto options = transform_options<RfftOptions>(std::move(axes), norm, context);
  options.lengths = std::move(lengths);
  const Function<RfftOptions> function{"rfft", rfft, plan_rfft};
  function(Array(x).input(), Array(out).output(), options, context, norm, options.lengths);
}

void bind_hartley(nb::module_& module, Function<DhtOptions> function) {
  module.def(function.name, [function](nb::handle x, nb::handle out, Axes axes, int norm,
                                       const Context& context, bool separable) {
    auto options = transform_options<DhtOptions>(std::move(axes), norm, context);
    options.separable = separable;
    function(Array(x).input(), Array(out).output(), options, context, norm, separable);
  });
}

void bind_trigonometric(nb::module_& module, Function<DctOptions> function) {
  module.def(function.name, [function](nb::handle x, nb::handle out, Axes axes, int norm,
                                       const Context& context, int type, bool orthogonalize) {
    auto options = transform_options<DctOptions>(std::move(axes), norm, context);
    options.type = type;
    options.orthogonalize = orthogonalize;
    function(as_real(Array(x).input()), as_real(Array(out).output()), options, context, norm, type,
             orthogonalize);
  });
}

}  // namespace

void bind_transforms(nb::module_& module) {
  bind_plain(module, {"fft", fft, plan_fft});
  bind_plain(module, {"ifft", ifft, plan_ifft});
  bind_plain(module, {"irfft", irfft, plan_irfft});
  module.def("rfft", call_rfft);
  bind_hartley(module, {"dht", dht, plan_dht});
  bind_hartley(module, {"idht", idht, plan_idht});
  bind_trigonometric(module, {"dct", dct, plan_dct});
  bind_trigonometric(module, {"idct", idct, plan_idct});
  bind_trigonometric(module, {"dst", dst, plan_dst});
  bind_trigonometric(module, {"idst", idst, plan_idst});
  module.def("next_fast_len", &next_fast_len);
}

}  // namespace bplg::python
