// Each transform takes x, out and the norm, and then the settings of its family.
#include <bplg/algorithms/dct.hpp>
#include <bplg/algorithms/dht.hpp>
#include <bplg/algorithms/rfft.hpp>

#include "python/binding/offer.hpp"

namespace bplg::python {
namespace {

template <class FamilyOptions>
FamilyOptions transform_options(const Call& call, int norm) {
  FamilyOptions options(call.options);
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
  offer(module, function.name,
        [function](const Call& call, const InputView& x, const OutputView& out, int norm) {
          auto options = transform_options<FftOptions>(call, norm);
          function(call, x, out, options, norm);
        });
}

// The output gives the lengths, but for whether the halved one is odd.
void call_rfft(const Call& call, const InputView& x, const OutputView& out, int norm, bool odd) {
  auto options = transform_options<RfftOptions>(call, norm);
  for (const int axis : options.axes) options.lengths.push_back(out.shape()[axis]);
  options.lengths.back() = 2 * (options.lengths.back() - 1) + (odd ? 1 : 0);
  Function<RfftOptions>{"rfft", rfft, plan_rfft}(call, x, out, options, norm, odd);
}

void bind_hartley(nb::module_& module, Function<DhtOptions> function) {
  offer(module, function.name,
        [function](const Call& call, const InputView& x, const OutputView& out, int norm, bool separable) {
          auto options = transform_options<DhtOptions>(call, norm);
          options.separable = separable;
          function(call, x, out, options, norm, separable);
        });
}

void bind_trigonometric(nb::module_& module, Function<DctOptions> function) {
  offer(module, function.name,
        [function](const Call& call, const InputView& x, const OutputView& out, int norm, int type,
                   bool orthogonalize, bool transposed) {
          auto options = transform_options<DctOptions>(call, norm);
          options.type = type;
          options.orthogonalize = orthogonalize;
          options.transposed = transposed;
          function(call, as_real(x), as_real(out), options, norm, type, orthogonalize, transposed);
        });
}

}  // namespace

void bind_transforms(nb::module_& module) {
  bind_plain(module, {"fft", fft, plan_fft});
  bind_plain(module, {"ifft", ifft, plan_ifft});
  bind_plain(module, {"irfft", irfft, plan_irfft});
  offer(module, "rfft", call_rfft);
  bind_hartley(module, {"dht", dht, plan_dht});
  bind_hartley(module, {"idht", idht, plan_idht});
  bind_trigonometric(module, {"dct", dct, plan_dct});
  bind_trigonometric(module, {"idct", idct, plan_idct});
  bind_trigonometric(module, {"dst", dst, plan_dst});
  bind_trigonometric(module, {"idst", idst, plan_idst});
  module.def("next_fast_len", &next_fast_len);
}

}  // namespace bplg::python
