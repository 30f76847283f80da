// The operators of operators.py as a user would write them in C++, for that script to load and time.
#include "kernels/twins.hpp"

#include <bplg/algorithms/scan.hpp>

#include "examples/operators/butterfly_layer.hpp"
#include "examples/operators/hadamard.hpp"
#include "examples/operators/leaky_sum.hpp"
#include "examples/operators/spectrum_hooks.hpp"

// `other` has `entries` floats. All arrays are on the host.
extern "C" void run_twin(const char* twin, float* x, float* other, float* y, bplg::Size rows, bplg::Size n,
                         bplg::Size entries, bool on_gpu) {
  using bplg::view;
  bplg::Options options;
  if (on_gpu) options.device = bplg::Device::cuda();
  const std::string_view name = twin;
  const auto in = view(x, {rows, n}), out = view(y, {rows, n}), table = view(other, {entries});
  const auto pairs = [&](float* data) {
    return view(reinterpret_cast<bplg::Complex<float>*>(data), {rows, n});
  };

  if (name == "hadamard") bplg::butterfly(Hadamard{}, in, out, options);
  if (name == "layer") bplg::butterfly(ButterflyLayer{table}, in, out, options);
  if (name == "leaky_sum") bplg::butterfly(LeakySum{}, bplg::zip(table, in), out, options);
  if (name == "scan") bplg::scan(twins::Hold{}, in, out, options);
  if (name == "laplacian") bplg::butterfly(twins::Laplacian{}, in, out, options);
  if (name == "power_spectrum") {
    const auto steps = bplg::pipeline().map(twins::Times{}, table).rfft().map(Power{});
    bplg::butterfly(steps, in, view(y, {rows, n / 2 + 1}), options);
  }
  if (name == "filter")
    bplg::butterfly(bplg::pipeline().fft().map(twins::Times{}, table).ifft(), pairs(x), pairs(y), options);
}
