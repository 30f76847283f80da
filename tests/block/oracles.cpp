#include "oracles.hpp"

#include <bplg/algorithms/reference.hpp>

#include "../engine/operators/probes.hpp"

namespace bplg::test {

double fft_error(const InputView& x, const InputView& y, bool inverse) {
  std::vector<std::complex<double>> expected(x.size());
  (inverse ? reference::ifft : reference::fft)(x, view(expected, x.shape()), {});
  return compare(y, view(expected, x.shape())).relative_error;
}

double dct_error(const InputView& x, const InputView& y, bool inverse) {
  std::vector<double> expected(x.size());
  (inverse ? reference::idct : reference::dct)(x, view(expected, x.shape()), {});
  return compare(y, view(expected, x.shape())).relative_error;
}

using Words = std::vector<unsigned>;

template <class Op>
Words by_definition(const Op& op, const Words& x, Size length) {
  const Dims shape(x.size() / length, length);
  Words y(x.size());
  reference::butterfly(op, view(x, shape), view(y, shape));
  return y;
}

template Words by_definition(const user::Probe<Merge<Halves>>&, const Words&, Size);
template Words by_definition(const user::Probe<Merge<Interleaved>>&, const Words&, Size);
template Words by_definition(const user::Probe<Split<Halves>>&, const Words&, Size);
template Words by_definition(const user::Probe<Split<Interleaved>>&, const Words&, Size);
template Words by_definition(const user::StencilProbe<Everywhere>&, const Words&, Size);
template Words by_definition(const user::StencilProbe<Thinning>&, const Words&, Size);
template Words by_definition(const user::StencilProbe<Filling>&, const Words&, Size);
template Words by_definition(const user::MirrorProbe&, const Words&, Size);
template Words by_definition(const user::MapProbe&, const Words&, Size);

}  // namespace bplg::test
