#include <bplg/algorithms/dht/operators.hpp>
#include <bplg/algorithms/dht/steps.hpp>
#include <bplg/algorithms/fft/fusing.hpp>
#include <bplg/algorithms/rfft/steps.hpp>

namespace bplg::detail {

template <class T>
Step hartley_part_step(Size length) {
  return make_step<Complex<T>>(HartleyPart{}, length);
}

template <class T>
Step hartley_join_step(Size length) {
  return make_step<Tuple<T, T, T, T>>(HartleyJoin{}, length);
}

template <class T>
void append_dht(std::vector<Step>& steps, Size length, Primes primes, double scale) {
  if (length % 2 == 1) {
    steps.push_back(widening_step<T>(length));
    append_fft<T>(steps, length, primes, false, scale);
    steps.push_back(around_odd_fft<T, Neighbour<Widen<T>, T>, Neighbour<HartleyPart, Complex<T>>>(
        hartley_part_step<T>(length)));
    return;
  }
  const Size n = length / 2;
  append_fft_of_pairs<T>(steps, length, primes);
  const HartleyMirror<T> hartley{{{}, {mirror_phase(length, scale / 2)}}, static_cast<T>(scale / 2)};
  using After = Neighbour<HartleyMirror<T>, Complex<T>, Pairing::mirror>;
  const Step step =
      make_route<Complex<T>>(hartley, {n, length, n / 2 + 1, {0, n}, {0, length, n, n}, Edge::wrap});
  steps.push_back(around_short_fft<T, FftEnd<T>, After>(after_fft<T, After>(step)));
}

template void append_dht<float>(std::vector<Step>&, Size, Primes, double);
template void append_dht<double>(std::vector<Step>&, Size, Primes, double);
template Step hartley_part_step<float>(Size);
template Step hartley_part_step<double>(Size);
template Step hartley_join_step<float>(Size);
template Step hartley_join_step<double>(Size);

}  // namespace bplg::detail
