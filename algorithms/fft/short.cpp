#include <bplg/algorithms/fft/fusing.hpp>
#include <bplg/algorithms/fft/short.hpp>

namespace bplg::detail {

template <class T>
Step with_short_ffts(Step fft) {
  return with_straight_line_kernels<FftEnd<T>, Fourier<T>, FftEnd<T>, 2, 4, 8, 16, 32, 64, 128, 256, 512>(
      std::move(fft));
}

template Step with_short_ffts<float>(Step);
template Step with_short_ffts<double>(Step);

}  // namespace bplg::detail
