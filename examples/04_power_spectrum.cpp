// A pipeline: window, real FFT and squared magnitude of overlapping frames, in one kernel.
#include <bplg/algorithms/butterfly.hpp>
#include <bplg/algorithms/reference/butterfly.hpp>

#include <cmath>

#include "operators/spectrum_hooks.hpp"
#include "tutorial.hpp"

int main(int argc, char** argv) {
  constexpr bplg::Size frames = 40;
  constexpr bplg::Size n = 512;
  constexpr bplg::Size hop = 128;
  const std::vector<float> signal = noise((frames - 1) * hop + n);
  std::vector<float> hann(n);
  for (int i = 0; i < n; ++i) hann[i] = static_cast<float>(0.5 - 0.5 * std::cos(2 * M_PI * i / n));

  const auto spectrum = bplg::pipeline().map(Window{hann}).rfft().map(Power{});

  // The frames are never copied out: they are rows with a stride shorter than their length.
  const auto in = bplg::view(signal, {frames, n}, {hop, 1});
  const bplg::Dims bins{frames, n / 2 + 1};
  std::vector<float> power(bins[0] * bins[1]);
  const bplg::Plan plan =
      bplg::plan_butterfly(spectrum, in, bplg::view(power, bins), options_from(argc, argv));
  plan(in, bplg::view(power, bins));
  std::cout << plan.explain();

  std::vector<double> expected(power.size());
  bplg::reference::butterfly(spectrum, in, bplg::view(expected, bins));
  return plan.passes().size() == 1 ? verdict(power, expected) : 1;
}
