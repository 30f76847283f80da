// On a GPU: convolution beside cuFFT's three kernels, scan and sort beside CUB, and all beside a plain copy.
#include "bench/support/builtins.hpp"

#include <bplg/algorithms/rfft.hpp>
#include <bplg/runtime/jit/kernel.hpp>

#include "bench/gpu/cub/rows.hpp"
#include "bench/gpu/cuda.hpp"
#include "bench/gpu/kernels/between_ffts.hpp"

#if __has_include(<cufftXt.h>)
#include <cufftXt.h>
#define BPLG_HAS_CUFFT
#endif

namespace bplg::bench {
namespace {

// Plans an unnormalised transform of each row, real on whichever side is.
using Transform = std::function<void()> (*)(const Data& in, const Data& out, bool inverse);

bool is_real(const Data& data) { return data.type() == ElementType::float32; }

#ifdef BPLG_HAS_CUFFT
std::function<void()> by_cufft(const Data& in, const Data& out, bool inverse) {
  cufftHandle handle = 0;
  const cufftType type = is_real(in) ? CUFFT_R2C : is_real(out) ? CUFFT_C2R : CUFFT_C2C;
  BPLG_CALL("cufft", cufftPlan1d, &handle, static_cast<int>((inverse ? out : in).shape()[1]), type,
            static_cast<int>(in.shape()[0]));
  const std::shared_ptr<void> owner(nullptr, [handle](void*) {
    BPLG_FUNCTION("cufft", cufftDestroy)(handle);
  });
  return [owner, handle, in, out, inverse] {
    BPLG_CALL("cufft", cufftXtExec, handle, in.data(), out.data(), inverse ? CUFFT_INVERSE : CUFFT_FORWARD);
  };
}
#endif

std::function<void()> by_bplg(const Data& in, const Data& out, bool inverse) {
  RfftOptions options;
  options.norm = inverse ? Norm::forward : Norm::backward;
  const Plan plan = is_real(in) ? plan_rfft(in, out, options)
                                : (is_real(out) ? plan_irfft
                                   : inverse    ? plan_ifft
                                                : plan_fft)(in, out, options);
  return [plan, in, out] { plan(in, out); };
}

// A circular convolution, so that neither side needs a kernel to pad.
FilterLibrary in_three_kernels(Transform transform) {
  return [transform](const Data& in, const Data& filter, const Data& out) {
    const Size n = in.shape()[1];
    const Size bins = is_real(in) ? n / 2 + 1 : n;
    const Data spectra(ElementType::complex64, {in.shape()[0], bins}, in.device());
    const Data response(spectra.type(), {n}, in.device());
    FftOptions options;
    options.norm = Norm::forward;
    fft(filter, response, options);

    const auto kernel = detail::Kernel::load(
        0, {{"gpu/kernels/between_ffts.hpp"}, "bplg::bench::multiply_spectra<float2>"}, 0);
    const BetweenFfts parameter{spectra.data(), response.data(), static_cast<unsigned>(bins),
                                static_cast<unsigned>(spectra.size())};
    return [there = transform(in, spectra, false), back = transform(spectra, out, true), kernel, parameter,
            response] {
      constexpr unsigned block = 256;
      there();
      kernel.launch((parameter.threads + block - 1) / block, block, 0, nullptr, &parameter);
      back();
    };
  };
}

#ifdef BPLG_HAS_CUB
RowLibrary with_cub(decltype(&cub_scan_rows) function) {
  return [function](const Data& in, const Data& out) {
    return [function, in, out] {
      check_status("CUB", function(static_cast<float*>(in.data()), static_cast<float*>(out.data()),
                                   static_cast<int>(in.shape()[0]), static_cast<int>(in.shape()[1])));
    };
  };
}

std::function<void()> line_with_cub(const Data& in, const Data& out) {
  const auto call = [in, out](void* workspace, std::size_t bytes) {
    check_status("CUB", cub_scan_line(workspace, bytes, static_cast<unsigned*>(in.data()),
                                      static_cast<unsigned*>(out.data()), static_cast<int>(in.size())));
    return bytes;
  };
  const Data workspace(ElementType::uint32, {call(nullptr, 0) / 4 + 1}, in.device());
  return [call, workspace] { call(workspace.data(), workspace.bytes()); };
}
#endif

// An input of 512 MiB is several times the largest cache of any GPU.
Dims batch_of(Size n, ElementType type) {
  return {checking() ? 3 : (Size{512} << 20) / (n * size_of(type)), n};
}

void add_floor(const std::string& family, ElementType type, const Dims& shape) {
  add_copy({family, name_of(type), shape_name(shape), ""}, 2 * detail::checked_count(shape) * size_of(type));
}

void add_family(const std::string& family, ElementType type, const Dims& shape) {
  add_rows(family, type, shape, Device::cuda(), "bplg", rows_with_bplg(family));
#ifdef BPLG_HAS_CUB
  if (!simulated() && (family == "scan" || family == "sort")) {
    add_rows(family, type, shape, Device::cuda(), "cub",
             shape[0] == 1 ? line_with_cub : with_cub(family == "scan" ? cub_scan_rows : cub_sort_rows));
  }
#endif
  add_floor(family, type, shape);
}

void add_convolutions(ElementType type, Size n) {
  const Dims shape = batch_of(n, type);
  const auto add_library = [&](const char* name, const FilterLibrary& library) {
    add_convolution(type, shape, ConvolveMode::circular, Device::cuda(), name, library);
  };
  add_library("bplg", convolve_with_bplg(ConvolveMode::circular));
  // With no cuFFT to run, the kernel that goes between its transforms is checked between ours.
  if (simulated()) add_library("unfused", in_three_kernels(by_bplg));
#ifdef BPLG_HAS_CUFFT
  if (!simulated()) add_library("cufft", in_three_kernels(by_cufft));
#endif
  add_floor("convolve", type, shape);
}

constexpr ElementType real = ElementType::float32;

const Cases headline_cases([] { add_convolutions(real, 4096); }, Rank::early);

const Cases builtin_cases([] {
  for (const Size n : {1024, 4096}) {
    for (const ElementType type : {real, ElementType::complex64}) add_convolutions(type, n);
    for (const char* family : {"scan", "sort"}) add_family(family, real, batch_of(n, real));
  }
  add_recurrence("recurrence", real, batch_of(4096, real), Device::cuda(), "bplg", recurrence_with_bplg);
  add_family("wht", real, batch_of(4096, real));
  for (const ElementType type : {ElementType::uint32, ElementType::uint64})
    add_family("ntt", type, batch_of(4096, type));
});

// Its reference holds 32 bytes an element on the host, which bounds the length.
const Cases long_cases(
    [] {
      add_family("scan", ElementType::uint32, {1, checking() ? 1 << 16 : 1 << 24});
    },
    Rank::last);

}  // namespace
}  // namespace bplg::bench
