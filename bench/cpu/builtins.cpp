// A user's operators and the recurrence beside plain loops, convolution beside FFTW, and scan and sort beside
// the standard library's.
#include "bench/support/builtins.hpp"

#include <bplg/algorithms/butterfly.hpp>

#include <cstring>
#include <numeric>

#include "examples/operators/hadamard.hpp"
#include "examples/operators/leaky_sum.hpp"

#ifdef BPLG_HAS_FFTW
#include <fftw3.h>
#endif

namespace bplg::bench {
namespace {

View<float> floats(const Data& data) { return view(static_cast<float*>(data.data()), data.shape()); }

std::function<void()> with_operator(const Data& in, const Data& out) {
  return [plan = plan_butterfly(Hadamard{}, floats(in), floats(out)), in, out] { plan(in, out); };
}

using RowFunction = void (*)(const float* x, float* y, Size n);

RowLibrary row_by_row(RowFunction function) {
  return [function](const Data& in, const Data& out) {
    return [function, in, out] {
      const Size n = in.shape()[1];
      for (Size first = 0; first < in.size(); first += n)
        function(floats(in).data() + first, floats(out).data() + first, n);
    };
  };
}

void nested_loop(const float* x, float* y, Size n) {
  std::copy(x, x + n, y);
  for (Size span = 1; span < n; span *= 2) {
    for (Size group = 0; group < n; group += 2 * span) {
      for (Size k = group; k < group + span; ++k) {
        const float first = y[k];
        y[k] = first + y[k + span];
        y[k + span] = first - y[k + span];
      }
    }
  }
}

void standard_scan(const float* x, float* y, Size n) { std::partial_sum(x, x + n, y); }
void standard_sort(const float* x, float* y, Size n) { std::sort(y, std::copy(x, x + n, y)); }

template <class T>
View<T> typed(const Data& data) {
  return view(static_cast<T*>(data.data()), data.shape());
}

template <class T>
std::function<void()> recurrence_loop(const Data& a, const Data& b, const Data& h) {
  return [gains = typed<T>(a).data(), offsets = typed<T>(b).data(), a, b, h] {
    T* const results = typed<T>(h).data();
    const Size n = h.shape()[1];
    for (Size first = 0, size = h.size(); first < size; first += n) {
      T state = 0;
      for (Size i = first; i < first + n; ++i) results[i] = state = gains[i] * state + offsets[i];
    }
  };
}

template <class T>
void add_recurrences(const Dims& shape) {
  const auto with_leaky_sum = [](const Data& a, const Data& b, const Data& h) {
    return [plan = plan_butterfly(LeakySum{}, zip(typed<T>(a), typed<T>(b)), typed<T>(h)), a, b, h] {
      plan(a, b, h);
    };
  };
  add_recurrence("leaky", element_type_of<T>, shape, Device::cpu(), "bplg", with_leaky_sum);
  add_recurrence("recurrence", element_type_of<T>, shape, Device::cpu(), "bplg", recurrence_with_bplg);
  for (const char* family : {"leaky", "recurrence"})
    add_recurrence(family, element_type_of<T>, shape, Device::cpu(), "loop", recurrence_loop<T>);
}

#ifdef BPLG_HAS_FFTW

// Vectorised as a careful user would have it, so that FFTW is not held back by the loop between its calls.
#if defined(__x86_64__)
__attribute__((target_clones("avx2", "default")))
#endif
void multiply(float* __restrict z, const float* __restrict h, Size bins) {
  for (Size first = 0; first < 2 * bins; first += 16, z += 16, h += 16) {
    for (int k = 0; k < 16; k += 2) {
      const float re = z[k] * h[k] - z[k + 1] * h[k + 1];
      z[k + 1] = z[k] * h[k + 1] + z[k + 1] * h[k];
      z[k] = re;
    }
  }
}

// A full convolution, a row at a time so that it stays in the cache: pad, transform, multiply, and transform
// back into the output.
std::function<void()> with_fftw(const Data& in, const Data& filter, const Data& out) {
  const bool real = in.type() == ElementType::float32;
  const int n = static_cast<int>(out.shape()[1]);
  const Size bins = real ? n / 2 + 1 : n;
  const Data padded(in.type(), {n});
  const Data spectrum(ElementType::complex64, {bins + 8});
  const Data response(ElementType::complex64, {bins + 8});
  auto* const z = static_cast<fftwf_complex*>(spectrum.data());
  const auto complex = [](void* data) { return static_cast<fftwf_complex*>(data); };

  const unsigned effort = checking() ? FFTW_ESTIMATE : FFTW_MEASURE;
  const auto owned = [](fftwf_plan plan) { return std::shared_ptr<fftwf_plan_s>(plan, fftwf_destroy_plan); };
  const auto there = owned(real ? fftwf_plan_dft_r2c_1d(n, floats(padded).data(), z, effort)
                                : fftwf_plan_dft_1d(n, complex(padded.data()), z, FFTW_FORWARD, effort));
  const auto back =
      owned(real ? fftwf_plan_dft_c2r_1d(n, z, floats(out).data(), effort)
                 : fftwf_plan_dft_1d(n, z, complex(out.data()), FFTW_BACKWARD, effort | FFTW_DESTROY_INPUT));

  std::memset(padded.data(), 0, padded.bytes());
  std::memset(z, 0, spectrum.bytes());
  std::memcpy(padded.data(), filter.data(), filter.bytes());
  fftwf_execute(there.get());
  std::memset(padded.data(), 0, padded.bytes());
  auto* const h = static_cast<float*>(response.data());
  auto* const parts = static_cast<float*>(spectrum.data());
  std::transform(parts, parts + 2 * response.size(), h,
                 [n](float part) { return part / static_cast<float>(n); });

  return [=, keep = std::vector{spectrum, response}] {
    const Size rows = in.shape()[0];
    for (Size row = 0; row < rows; ++row) {
      std::memcpy(padded.data(), static_cast<char*>(in.data()) + row * (in.bytes() / rows),
                  in.bytes() / rows);
      fftwf_execute(there.get());
      multiply(parts, h, bins);
      void* const y = static_cast<char*>(out.data()) + row * padded.bytes();
      real ? fftwf_execute_dft_c2r(back.get(), z, static_cast<float*>(y))
           : fftwf_execute_dft(back.get(), z, complex(y));
    }
  };
}

#endif

const Cases builtin_cases([] {
  const auto rows_of = [](Size n) { return checking() ? 3 : (Size{1} << 18) / n; };
  const Device cpu = Device::cpu();
  for (const ElementType type : {ElementType::float32, ElementType::complex64}) {
    for (const Size padded : {256, 512, 1024, 2048, 4096}) {
      const Dims shape(rows_of(padded), padded - filter_taps + 1);
      add_convolution(type, shape, ConvolveMode::full, cpu, "bplg", convolve_with_bplg(ConvolveMode::full));
#ifdef BPLG_HAS_FFTW
      add_convolution(type, shape, ConvolveMode::full, cpu, "fftw", with_fftw);
#endif
    }
  }
  for (const Size n : {64, 4096}) {
    const Dims shape(rows_of(n), n);
    const auto add_floats = [&](const char* family, const char* name, const RowLibrary& library) {
      add_rows(family, ElementType::float32, shape, cpu, name, library);
    };
    for (const char* family : {"wht", "scan", "sort"}) add_floats(family, "bplg", rows_with_bplg(family));
    add_floats("operator", "bplg", with_operator);
    add_floats("operator", "loop", row_by_row(nested_loop));
    add_floats("scan", "std", row_by_row(standard_scan));
    add_floats("sort", "std", row_by_row(standard_sort));
    for (const ElementType type : {ElementType::uint32, ElementType::uint64})
      add_rows("ntt", type, shape, cpu, "bplg", rows_with_bplg("ntt"));
  }
  for (const ElementType type : {ElementType::float16, ElementType::bfloat16}) {
    for (const Size n : {64, 4096, 14336}) {
      add_rows("wht", type, {rows_of(n), n}, cpu, "bplg", rows_with_bplg("wht"));
      add_rows("wht", ElementType::float32, {rows_of(n), n}, cpu, "in_float", rows_with_bplg("wht"), type);
    }
  }
  const Size long_line = checking() ? 1 << 12 : 1 << 20;
  add_rows("scan", ElementType::float64, {1, long_line + 1}, cpu, "bplg", rows_with_bplg("scan"));
  add_rows("scan", ElementType::float64, {1, long_line + 1}, cpu, "std", [](const Data& in, const Data& out) {
    return [in, out] {
      std::partial_sum(typed<double>(in).data(), typed<double>(in).data() + in.size(),
                       typed<double>(out).data());
    };
  });
  for (const Dims& shape : {Dims(long_line / 1024, 1024), Dims(1, long_line)}) {
    add_recurrences<float>(shape);
    add_recurrences<double>(shape);
  }
});

}  // namespace
}  // namespace bplg::bench
