// The references of <bplg/algorithms/fft.hpp> and <bplg/algorithms/rfft.hpp>.
#pragma once

#include <bplg/algorithms/reference/arguments.hpp>
#include <bplg/algorithms/rfft.hpp>

namespace bplg::reference {

/// As with every transform's reference, these take O(N log N) at any length. The output may have another
/// precision than the input, may overlap it in any way, and is rounded once. The options' `device`, `policy`
/// and `run` are ignored.
void fft(const Input& in, const Output& out, const FftOptions& options = {});
void ifft(const Input& in, const Output& out, const FftOptions& options = {});
void rfft(const Input& in, const Output& out, const RfftOptions& options = {});
void irfft(const Input& in, const Output& out, const FftOptions& options = {});

}  // namespace bplg::reference
