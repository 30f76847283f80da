#include <bplg/algorithms/butterfly/reorder.hpp>
#include <bplg/algorithms/butterfly/transforms.hpp>
#include <bplg/algorithms/dct/steps.hpp>
#include <bplg/algorithms/dht/steps.hpp>
#include <bplg/algorithms/fft/axes.hpp>
#include <bplg/algorithms/fft/steps.hpp>
#include <bplg/algorithms/rfft/steps.hpp>
#include <bplg/algorithms/wht/steps.hpp>
#include <bplg/plan/limits.hpp>
#include <bplg/plan/make_step.hpp>

namespace bplg::detail {

template <class T>
void append_transform(Line& line, Transform which, const TransformSettings& settings, bool real_input) {
  std::vector<Step>& steps = line.chain.steps;
  const Size n = which == Transform::irfft ? settings.length : line.length;
  if (n < 1) fail("irfft needs a length of at least 1, but got ", n);
  check_length_limit(n);
  const double scale = norm_scale(settings.norm, settings.inverse, static_cast<double>(n));
  constexpr Primes primes = Primes::up_to_13;  // a pipeline is the same chain on every device
  switch (which) {
    case Transform::fft:
      (real_input ? append_fft_of_reals<T> : append_fft<T>)(steps, n, primes, settings.inverse, scale);
      break;
    case Transform::wht:
      append_wht<T>(steps, n, settings.scale);
      break;
    case Transform::rfft:
      append_rfft<T>(steps, n, primes, scale);
      break;
    case Transform::irfft:
      // A chain pads or truncates its own input.
      if (!steps.empty() && line.length != n / 2 + 1)
        line.add(make_map<Complex<T>>(Resize{}, line.length, n / 2 + 1));
      append_irfft<T>(steps, n, primes, scale);
      break;
    case Transform::dht:
      append_dht<T>(steps, n, primes, scale);
      break;
    case Transform::dct:
    case Transform::dst: {
      const Cosine cosine{settings.type, which == Transform::dst, settings.norm == Norm::ortho};
      append_dct<T>(steps, n, primes, normalised(cosine, n, settings.inverse, settings.norm));
      break;
    }
  }
  line.length = which == Transform::rfft ? n / 2 + 1 : n;
}

template void append_transform<float>(Line&, Transform, const TransformSettings&, bool);
template void append_transform<double>(Line&, Transform, const TransformSettings&, bool);

}  // namespace bplg::detail
