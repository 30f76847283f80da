#include <bplg/algorithms/fft/fusing.hpp>
#include <bplg/algorithms/r2r/half_complex.hpp>
#include <bplg/algorithms/r2r/steps.hpp>
#include <bplg/algorithms/rfft/steps.hpp>

namespace bplg::detail {

template <class T>
void append_r2hc(std::vector<Step>& steps, Size length, Primes primes, double scale) {
  const Size n = length / 2;
  if (length % 2 == 1) {
    steps.push_back(widening_step<T>(length));
    append_fft<T>(steps, length, primes, false, scale);
    steps.push_back(make_route<Complex<T>>(BinsToReals{}, {length, length, n + 1, {}, {0, length}}));
    return;
  }
  append_fft_of_pairs<T>(steps, length, primes);
  const UntangleToReals<T> untangle{{{}, {mirror_phase(length, scale / 2)}}, static_cast<T>(scale / 2)};
  using After = Neighbour<UntangleToReals<T>, Complex<T>, Pairing::mirror>;
  const Step step =
      make_route<Complex<T>>(untangle, {n, length, n / 2 + 1, {0, n}, {0, length, n, n}, Edge::wrap});
  steps.push_back(around_short_fft<T, FftEnd<T>, After>(after_fft<T, After>(step)));
}

template <class T>
void append_hc2r(std::vector<Step>& steps, Size length, Primes primes, double scale) {
  const Size n = length / 2;
  if (length % 2 == 1) {
    steps.push_back(make_route<T>(RealsToBins{}, {length, length, n + 1, {0, length}, {0, length}}));
    append_fft<T>(steps, length, primes, false, scale);
    steps.push_back(make_step<Complex<T>>(RealPart{}, length));
    return;
  }
  const TangleReals<T> tangle{{{}, {mirror_phase(length, 1, true)}}};
  using Before = Neighbour<TangleReals<T>, T, Pairing::mirror>;
  const Step step = make_route<T>(tangle, {length, n, n / 2 + 1, {0, length, n, n}, {0, n}});
  steps.push_back(around_short_fft<T, Before, FftEnd<T>>(before_fft<T, Before>(step)));
  append_fft_to_pairs<T>(steps, length, primes, scale);
}

template void append_r2hc<float>(std::vector<Step>&, Size, Primes, double);
template void append_r2hc<double>(std::vector<Step>&, Size, Primes, double);
template void append_hc2r<float>(std::vector<Step>&, Size, Primes, double);
template void append_hc2r<double>(std::vector<Step>&, Size, Primes, double);

}  // namespace bplg::detail
