#include <bplg/algorithms/fft/fusing.hpp>
#include <bplg/algorithms/rfft/operators.hpp>
#include <bplg/algorithms/rfft/steps.hpp>

namespace bplg::detail {
namespace {

// The reals stand for indices from `first` on, of a line of `length`. No pair may straddle an end of them.
bool see_as_pairs(std::vector<Operand>& operands, int axis, Size& first, Size length) {
  Operand& reals = operands.front();
  const Size used = std::min(reals.shape[axis], length - first);
  if (operands.size() != 1 || with_parts(reals.type) == reals.type || first % 2 != 0 || used % 2 != 0 ||
      used <= 0 || reals.strides[axis] != size_of(reals.type)) {
    return false;
  }
  reals.type = with_parts(reals.type);
  reals.shape[axis] = used / 2;
  reals.strides[axis] *= 2;
  first /= 2;
  return true;
}

}  // namespace

template <class T>
void append_fft_of_pairs(std::vector<Step>& steps, Size length, Primes primes) {
  const Size n = length / 2;
  steps.push_back(before_fft<T, Neighbour<Pair, T>>(make_route<T>(Pair{}, {length, n, n, {}, {}})));
  append_fft<T>(steps, n, primes);
}

template <class T>
void append_fft_to_pairs(std::vector<Step>& steps, Size length, Primes primes, double scale) {
  const Size n = length / 2;
  append_fft<T>(steps, n, primes, false, scale);
  steps.push_back(
      after_fft<T, Neighbour<Unpair, Complex<T>>>(make_route<Complex<T>>(Unpair{}, {n, length, n, {}, {}})));
}

template <class T>
void append_rfft(std::vector<Step>& steps, Size length, Primes primes, double scale) {
  const Size n = length / 2;
  if (length % 2 == 1) {
    steps.push_back(widening_step<T>(length));
    append_fft<T>(steps, length, primes, false, scale);
    steps.push_back(around_odd_fft<T, Neighbour<Widen<T>, T>, Neighbour<LowerBins, Complex<T>>>(
        make_map<Complex<T>>(LowerBins{}, length, n + 1)));
    return;
  }
  append_fft_of_pairs<T>(steps, length, primes);
  const Untangle<T> untangle{{{}, {mirror_phase(length, scale / 2)}}, static_cast<T>(scale / 2)};
  using After = Neighbour<Untangle<T>, Complex<T>, Pairing::mirror>;
  const Step step = make_route<Complex<T>>(untangle, {n, n + 1, n / 2 + 1, {0, n}, {0, n}, Edge::wrap});
  steps.push_back(around_short_fft<T, FftEnd<T>, After>(after_fft<T, After>(step)));
}

template <class T>
void append_fft_of_reals(std::vector<Step>& steps, Size length, Primes primes, bool inverse, double scale) {
  const Size n = length / 2;
  const T sign = inverse ? -1 : 1;
  if (length % 2 == 1) {
    steps.push_back(widening_step<T>(length));
    append_fft<T>(steps, length, primes, false, scale);
    steps.push_back(make_route<Complex<T>>(AllBins<T>{sign}, {length, length, n + 1, {}, {0, length}}));
    return;
  }
  append_fft_of_pairs<T>(steps, length, primes);
  const UntangleAll<T> untangle{{{}, {mirror_phase(length, scale / 2)}}, static_cast<T>(scale / 2), sign};
  steps.push_back(after_fft<T, Neighbour<UntangleAll<T>, Complex<T>, Pairing::mirror>>(
      make_route<Complex<T>>(untangle, {n, length, n / 2 + 1, {0, n}, {0, length, n, n}, Edge::wrap})));
}

template <class T>
Step mirror_image_step(Size length) {
  return make_route<Complex<T>>(MirrorImage{}, {length, length, length, {length - 1}, {}});
}

template <class T>
Step imaginary_scaling_step(Size length, int factor) {
  return make_step<Complex<T>>(ScaleImaginary<T>{static_cast<T>(factor)}, length);
}

template <class T>
void append_irfft(std::vector<Step>& steps, Size length, Primes primes, double scale) {
  const Size n = length / 2;
  if (length % 2 == 1) {
    steps.push_back(make_route<Complex<T>>(AllBins<T>{-1}, {n + 1, length, n + 1, {}, {0, length}}));
    append_fft<T>(steps, length, primes, false, scale);
    using Before = Neighbour<AllBins<T>, Complex<T>, Pairing::mirror>;
    steps.push_back(around_odd_fft<T, Before, Neighbour<RealPart, Complex<T>>>(
        make_step<Complex<T>>(RealPart{}, length)));
    return;
  }
  const Tangle<T> tangle{{{}, {mirror_phase(length, 1, true)}}};
  using Before = Neighbour<Tangle<T>, Complex<T>, Pairing::mirror>;
  const Step step = make_route<Complex<T>>(tangle, {n + 1, n, n / 2 + 1, {0, n}, {0, n}});
  steps.push_back(around_short_fft<T, Before, FftEnd<T>>(before_fft<T, Before>(step)));
  append_fft_to_pairs<T>(steps, length, primes, scale);
}

Sweep without_pairing(Sweep sweep) {
  Chain& chain = sweep.chain;
  std::vector<Step>& steps = chain.steps;
  if (steps.front().is<Pair>() && chain.fill.empty() &&
      see_as_pairs(sweep.inputs, chain.axis, chain.lead, steps.front().input_length)) {
    steps.erase(steps.begin());
  }
  if (steps.back().is<Unpair>() &&
      see_as_pairs(sweep.outputs, chain.axis, chain.skip, steps.back().output_length)) {
    steps.pop_back();
  }
  return sweep;
}

template void append_fft_of_pairs<float>(std::vector<Step>&, Size, Primes);
template void append_fft_of_pairs<double>(std::vector<Step>&, Size, Primes);
template void append_fft_to_pairs<float>(std::vector<Step>&, Size, Primes, double);
template void append_fft_to_pairs<double>(std::vector<Step>&, Size, Primes, double);
template void append_rfft<float>(std::vector<Step>&, Size, Primes, double);
template void append_rfft<double>(std::vector<Step>&, Size, Primes, double);
template void append_fft_of_reals<float>(std::vector<Step>&, Size, Primes, bool, double);
template void append_fft_of_reals<double>(std::vector<Step>&, Size, Primes, bool, double);
template Step mirror_image_step<float>(Size);
template Step mirror_image_step<double>(Size);
template Step imaginary_scaling_step<float>(Size, int);
template Step imaginary_scaling_step<double>(Size, int);
template void append_irfft<float>(std::vector<Step>&, Size, Primes, double);
template void append_irfft<double>(std::vector<Step>&, Size, Primes, double);

}  // namespace bplg::detail
