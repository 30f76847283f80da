#include <bplg/algorithms/fft.hpp>
#include <bplg/algorithms/fft/chirp.hpp>
#include <bplg/algorithms/fft/fourier.hpp>
#include <bplg/algorithms/fft/short.hpp>
#include <bplg/algorithms/fft/steps.hpp>
#include <bplg/plan/make_step.hpp>
#include <bplg/runtime/system.hpp>

namespace bplg::detail {
namespace {

// Powers of two have the cheapest stages on both devices, so another length must be well shorter to win.
Size convolution_length(Size least) {
  Size power = 1;
  while (power < least) power *= 2;
  for (const Size eighths : {5, 6}) {
    if (power >= 64 && power / 8 * eighths >= least) return power / 8 * eighths;
  }
  return power;
}

template <class T>
Step modulation(const std::vector<Complex<double>>& factors, double scale, bool conjugates, Size from,
                Size to) {
  std::vector<Complex<T>> rounded;
  rounded.reserve(factors.size());
  for (const Complex<double>& z : factors)
    rounded.push_back({static_cast<T>(z.re * scale), static_cast<T>(z.im * scale)});
  return make_map<Complex<T>>(Modulate<T>{rounded, conjugates ? T{-1} : T{1}}, from, to);
}

template <class T>
void append_bluestein(std::vector<Step>& steps, Size n, bool inverse, double scale) {
  // Lags ±(n − 1) may share a place, since the chirp is even.
  const Size m = convolution_length(2 * n - 2);
  // The tables in double precision, the workspace of their FFT, and their rounded copies.
  if (!fits_in_memory((n + m) * (2 * sizeof(Complex<double>) + sizeof(Complex<T>)))) throw std::bad_alloc();
  std::vector<Complex<double>> chirp(n);
  std::vector<Complex<double>> spectrum(m);
  for (Size j = 0, square = 0; j < n; square = (square + 2 * j + 1) % (2 * n), ++j) {
    chirp[j] = root_of_unity(inverse ? -square : square, 2 * n);
    spectrum[j] = spectrum[(m - j) % m] = conj(chirp[j]);
  }
  // Nearby lengths share this plan. A long one's tables are not worth keeping.
  constexpr Size longest_kept = 1 << 13;
  const View<Complex<double>> lags = view(spectrum);
  m <= longest_kept ? fft(lags, lags) : plan_fft(lags, lags)(lags, lags);
  for (Complex<double>& z : spectrum) z = conj(z) / static_cast<double>(m);

  steps.push_back(modulation<T>(chirp, 1, false, n, m));
  append_fft<T>(steps, m, Primes::up_to_13);
  steps.push_back(modulation<T>(spectrum, 1, true, m, m));
  append_fft<T>(steps, m, Primes::up_to_13);
  steps.push_back(modulation<T>(chirp, scale, true, m, n));
}

}  // namespace

bool is_smooth(Size length, Primes primes) {
  for (int factor = 2; factor <= static_cast<int>(primes); ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

template <class T>
void append_fft(std::vector<Step>& steps, Size length, Primes primes, bool inverse, double scale) {
  if (is_smooth(length, primes)) {
    steps.push_back(
        with_short_ffts<T>(make_step<Complex<T>>(Fourier<T>(inverse, static_cast<T>(scale)), length)));
    return;
  }
  try {
    append_bluestein<T>(steps, length, inverse, scale);
  } catch (const std::bad_alloc&) {
    fail<MemoryError>("the host has too little memory for the tables of length ", length, "; pad to ",
                      next_fast_len(length), ", which needs few");
  }
}

template <class T>
Step widening_step(Size length) {
  return make_step<T>(Widen<T>{}, length);
}

template void append_fft<float>(std::vector<Step>&, Size, Primes, bool, double);
template void append_fft<double>(std::vector<Step>&, Size, Primes, bool, double);
template Step widening_step<float>(Size);
template Step widening_step<double>(Size);

}  // namespace bplg::detail
