// The references of <bplg/algorithms/fft.hpp> and <bplg/algorithms/rfft.hpp>.
// As with every transform's reference, the output may have another precision than the input, may overlap it
// in any way, and is rounded once. The options' device, policy and run are ignored.
#pragma once

#include <bplg/algorithms/reference/arguments.hpp>
#include <bplg/algorithms/rfft.hpp>

namespace bplg::reference {

void fft(const Input& in, const Output& out, const FftOptions& options = {});
void ifft(const Input& in, const Output& out, const FftOptions& options = {});
void rfft(const Input& in, const Output& out, const RfftOptions& options = {});
void irfft(const Input& in, const Output& out, const FftOptions& options = {});

}  // namespace bplg::reference
