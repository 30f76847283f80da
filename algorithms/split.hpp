/// The FFTs of complex data whose real and imaginary parts are split into two real arrays. The two have one
/// shape and type, and strides of their own. All else is as for `fft` and `rfft`.
#pragma once

#include <bplg/algorithms/rfft.hpp>

namespace bplg {

/// Complex to complex. Run a plan as `plan(zip(in_re, in_im), zip(out_re, out_im))`.
void fft_split(const InputView& in_re, const InputView& in_im, const OutputView& out_re,
               const OutputView& out_im, const FftOptions& options = {});
void ifft_split(const InputView& in_re, const InputView& in_im, const OutputView& out_re,
                const OutputView& out_im, const FftOptions& options = {});
Plan plan_fft_split(const InputView& in_re, const InputView& in_im, const OutputView& out_re,
                    const OutputView& out_im, const FftOptions& options = {});
Plan plan_ifft_split(const InputView& in_re, const InputView& in_im, const OutputView& out_re,
                     const OutputView& out_im, const FftOptions& options = {});

/// Real to complex. Run a plan as `plan(in, zip(out_re, out_im))`.
void rfft_split(const InputView& in, const OutputView& out_re, const OutputView& out_im,
                const RfftOptions& options = {});
Plan plan_rfft_split(const InputView& in, const OutputView& out_re, const OutputView& out_im,
                     const RfftOptions& options = {});

/// Complex to real. Run a plan as `plan(in_re, in_im, out)`.
void irfft_split(const InputView& in_re, const InputView& in_im, const OutputView& out,
                 const FftOptions& options = {});
Plan plan_irfft_split(const InputView& in_re, const InputView& in_im, const OutputView& out,
                      const FftOptions& options = {});

}  // namespace bplg
