// The references of <bplg/algorithms/split.hpp>.
#pragma once

#include <bplg/algorithms/reference/arguments.hpp>
#include <bplg/algorithms/split.hpp>

namespace bplg::reference {

/// The FFTs of split real and imaginary parts.
void fft_split(const Input& in_re, const Input& in_im, const Output& out_re, const Output& out_im,
               const FftOptions& options = {});
void ifft_split(const Input& in_re, const Input& in_im, const Output& out_re, const Output& out_im,
                const FftOptions& options = {});
void rfft_split(const Input& in, const Output& out_re, const Output& out_im, const RfftOptions& options = {});
void irfft_split(const Input& in_re, const Input& in_im, const Output& out, const FftOptions& options = {});

}  // namespace bplg::reference
