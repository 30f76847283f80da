#include <bplg/algorithms/dct/even.hpp>
#include <bplg/algorithms/dct/odd.hpp>
#include <bplg/algorithms/dct/steps.hpp>
#include <bplg/algorithms/dct/type1.hpp>
#include <bplg/algorithms/fft/axes.hpp>
#include <bplg/algorithms/fft/fusing.hpp>

#include <cmath>

namespace bplg::detail {
namespace {

// The factor of an end term that orthogonalizes: √2 on the way in, √½ on the way out. An orthogonal
// matrix has its inverse for a transpose, so the transpose of a plain one takes that factor twice.
template <class T>
T end_factor(const Cosine& cosine, double square) {
  return static_cast<T>(cosine.orthogonalize ? std::sqrt(square) : cosine.transposed ? square : 1);
}

// The same phase at index `last` − k.
Phase from_end(Phase phase, Size last) {
  return {-phase.slope, phase.start + phase.slope * last, phase.turn, phase.scale};
}

template <class T>
Phases<T, 2> at_both_ends(Phase phase, Size last, double sign = 1) {
  Phase high = from_end(phase, last);
  high.scale *= sign;
  return {{}, {phase, high}};
}

template <class T>
void append_type1(std::vector<Step>& steps, Size length, Primes primes, Cosine cosine) {
  const Size n = cosine.gain(length) / 2;
  const Size shift = cosine.sine ? -1 : 0;
  if (cosine.sine) cosine.orthogonalize = cosine.transposed = false;
  const Extend<T> extend{static_cast<T>(cosine.sine ? -1 : 1), end_factor<T>(cosine, 2), n};
  const ExtendedBins<T> bins{{{}, {mirror_phase(2 * n, cosine.scale / 2)}},
                             static_cast<T>(cosine.scale / 2),
                             end_factor<T>(cosine, 0.5),
                             cosine.sine};
  steps.push_back(make_route<T>(extend, {length, n, n / 2 + 1, {shift - 1, shift}, {n, 0}}));
  append_fft<T>(steps, n, primes);
  steps.push_back(
      make_route<Complex<T>>(bins, {n, length, n / 2 + 1, {0, n}, {shift, n + shift}, Edge::wrap}));
}

// An FFT between two Routes, each of which pairs its elements as named.
template <class T, Pairing Entering, Pairing Leaving, class In, class Out>
void append_around(std::vector<Step>& steps, Primes primes, const In& in, const RouteShape& in_shape,
                   const Out& out, const RouteShape& out_shape) {
  using Before = Neighbour<In, T, Entering>;
  using After = Neighbour<Out, Complex<T>, Leaving>;
  steps.push_back(around_short_fft<T, Before, After>(make_route<T>(in, in_shape)));
  // A fused first stage computes a mirror's nodes twice, which with three weights costs more than a pass.
  if constexpr (Entering != Pairing::mirror) steps.back() = before_fft<T, Before>(std::move(steps.back()));
  append_fft<T>(steps, in_shape.output_length, primes);
  steps.push_back(after_fft<T, After>(make_route<Complex<T>>(out, out_shape)));
}

template <class T>
void append_even(std::vector<Step>& steps, Size length, Primes primes, const Cosine& cosine) {
  const Size n = length / 2;
  const Size folds = (n + 1) / 2;
  const T odd = cosine.sine ? -1 : 1;
  const Size shift = cosine.sine ? -1 : 0;
  const std::vector<Size> quarters{shift, length + shift, n + shift, n + shift};
  // The scale comes after the FFT, before which it could make small values underflow.
  const Phase c{1, 0, 4 * length, cosine.type == 2 ? cosine.scale : 1};

  if (cosine.type == 2) {
    const CosineBins<T> bins{
        {{}, {mirror_phase(length, 1), c, from_end(c, n)}}, end_factor<T>(cosine, 0.5), cosine.sine};
    append_around<T, Pairing::reflection, Pairing::mirror>(
        steps, primes, Fold<T>{odd}, {length, n, folds, {}, {0, n - 1}}, bins,
        {n, length, n / 2 + 1, {0, n}, quarters, Edge::wrap});
  } else if (cosine.type == 3) {
    const auto scale = static_cast<T>(cosine.scale);
    const CosineSpectrum<T> spectrum{
        {{}, {mirror_phase(length, 1, true), c, from_end(c, n)}}, end_factor<T>(cosine, 2), cosine.sine};
    append_around<T, Pairing::mirror, Pairing::reflection>(
        steps, primes, spectrum, {length, n, n / 2 + 1, quarters, {0, n}}, Unfold<T>{scale, scale * odd},
        {n, length, folds, {0, n - 1}, {}});
  } else {
    const QuarterTurnIn<T> in{at_both_ends<T>({4, 1, 8 * length}, n - 1), cosine.sine};
    const QuarterTurnOut<T> out{at_both_ends<T>({1, 0, 2 * length, 2 * cosine.scale}, n - 1), -odd};
    append_around<T, Pairing::reflection, Pairing::reflection>(
        steps, primes, in, {length, n, folds, {0, length - 2}, {0, n - 1}}, out,
        {n, length, folds, {0, n - 1}, {0, length - 2}});
  }
}

template <class T, class From, class To>
Step with_odd_kernels(Step step) {
  return around_odd_fft<T, Neighbour<WeighReals<T, From>, T, Pairing::reflection>,
                        Neighbour<WeighedParts<T, To>, Complex<T>, Pairing::reflection>>(std::move(step));
}

template <class T>
void append_odd(std::vector<Step>& steps, Size length, Primes primes, const Cosine& cosine) {
  const Size last = length - 1;
  const Size nodes = (length + 1) / 2;
  const double odd = cosine.sine == (cosine.type == 4) ? 1 : -1;
  // The scale goes with the weights that come last.
  const double inner_scale = cosine.type == 3 ? cosine.scale : 1;
  const double outer_scale = cosine.type == 3 ? 2 : 2 * cosine.scale;
  const auto inner = at_both_ends<T>({cosine.type == 4 ? 1 : 0, 0, 2 * length, inner_scale}, last, odd);
  const auto outer = at_both_ends<T>({2, cosine.type == 4 ? 1 : 0, 8 * length, outer_scale}, last);

  if (cosine.type == 3) {
    const WeighReals<T, BothEnds> in{outer, end_factor<T>(cosine, 2) / 2, cosine.sine};
    steps.push_back(with_odd_kernels<T, BothEnds, Pairs>(
        make_route<T>(in, {length, length, nodes, {0, last}, {0, last}})));
    append_fft<T>(steps, length, primes);
    steps.push_back(make_route<Complex<T>>(WeighedParts<T, Pairs>{inner, 1, false},
                                           {length, length, nodes, {0, last}, {}}));
  } else {
    const WeighedParts<T, BothEnds> out{outer, cosine.type == 2 ? end_factor<T>(cosine, 0.5) : 1,
                                        cosine.sine};
    steps.push_back(with_odd_kernels<T, Pairs, BothEnds>(
        make_route<T>(WeighReals<T, Pairs>{inner, 1, false}, {length, length, nodes, {}, {0, last}})));
    append_fft<T>(steps, length, primes);
    steps.push_back(make_route<Complex<T>>(out, {length, length, nodes, {0, last}, {0, last}}));
  }
}

void check_cosine(const Cosine& cosine, Size length) {
  const char* const family = cosine.sine ? "sine" : "cosine";
  if (cosine.type < 1 || cosine.type > 4)
    fail("the type of a ", family, " transform must be 1, 2, 3 or 4, but is ", cosine.type);
  if (cosine.gain(length) == 0)
    fail("the cosine transform of type 1 needs a length of at least 2, but got ", length);
}

}  // namespace

Cosine normalised(Cosine cosine, Size length, bool inverse, Norm norm) {
  check_cosine(cosine, length);
  // Types II and III undo each other; I and IV undo themselves.
  if (inverse != cosine.transposed && (cosine.type == 2 || cosine.type == 3)) cosine.type = 5 - cosine.type;
  cosine.scale = norm_scale(norm, inverse, static_cast<double>(cosine.gain(length)));
  return cosine;
}

template <class T>
void append_dct(std::vector<Step>& steps, Size length, Primes primes, const Cosine& cosine) {
  check_cosine(cosine, length);
  if (cosine.type == 1) {
    append_type1<T>(steps, length, primes, cosine);
  } else if (length % 2 == 0) {
    append_even<T>(steps, length, primes, cosine);
  } else {
    append_odd<T>(steps, length, primes, cosine);
  }
}

template void append_dct<float>(std::vector<Step>&, Size, Primes, const Cosine&);
template void append_dct<double>(std::vector<Step>&, Size, Primes, const Cosine&);

}  // namespace bplg::detail
