// The transforms on a GPU, beside cuFFT and a plain copy.
#include "bench/support/transforms.hpp"

#include <bplg/runtime/jit/kernel.hpp>

#include <cmath>

#include "bench/gpu/cuda.hpp"
#include "bench/gpu/kernels/around_fft.hpp"

#if __has_include(<cufftXt.h>)
#include <cufftXt.h>
#define BPLG_HAS_CUFFT
#endif

namespace bplg::bench {
namespace {

#ifdef BPLG_HAS_CUFFT

// For Family::fft and Family::rfft.
std::function<void()> with_cufft(const Problem& problem, const Data& in, const Data& out) {
  cufftHandle handle = 0;
  BPLG_CALL("cufft", cufftCreate, &handle);
  const std::shared_ptr<void> owner(nullptr, [handle](void*) {
    BPLG_FUNCTION("cufft", cufftDestroy)(handle);
  });

  // cuFFT has one batch axis. If it is taken by the axes after the transformed ones, the first is a loop.
  const Size inner = in.strides()[problem.axes];
  const Size calls = inner > 1 ? problem.shape[0] : 1;
  std::vector<long long> n(in.shape().begin() + 1, in.shape().begin() + 1 + problem.axes);
  std::vector<long long> bins(out.shape().begin() + 1, out.shape().begin() + 1 + problem.axes);
  const cufftType type = problem.family == Family::fft ? (problem.is_double ? CUFFT_Z2Z : CUFFT_C2C)
                                                       : (problem.is_double ? CUFFT_D2Z : CUFFT_R2C);
  std::size_t workspace = 0;
  if (inner > 1) {
    BPLG_CALL("cufft", cufftMakePlanMany64, handle, problem.axes, n.data(), n.data(), inner, 1, bins.data(),
              inner, 1, type, inner, &workspace);
  } else {
    BPLG_CALL("cufft", cufftMakePlanMany64, handle, problem.axes, n.data(), nullptr, 1, 0, nullptr, 1, 0,
              type, problem.shape[0], &workspace);
  }
  return [owner, handle, calls, in, out] {
    for (Size i = 0; i < calls; ++i) {
      BPLG_CALL("cufft", cufftXtExec, handle, static_cast<char*>(in.data()) + i * (in.bytes() / calls),
                static_cast<char*>(out.data()) + i * (out.bytes() / calls), CUFFT_FORWARD);
    }
  };
}

#endif

// e^(−πi (first + k step)) for k < count, on the GPU.
template <class T>
Data twiddle_table(Size count, double first, double step) {
  const Data host(element_type_of<std::complex<T>>, {count});
  for (Size k = 0; k < count; ++k) {
    static_cast<std::complex<T>*>(host.data())[k] =
        std::complex<T>(std::polar(1.0, -M_PI * (first + static_cast<double>(k) * step)));
  }
  Data table(host.type(), host.shape(), Device::cuda());
  table.assign(host);
  return table;
}

// One kernel of around_fft.hpp; `arguments` follow the real type in its name.
struct Extra {
  const char* name;
  const char* arguments;
  Size threads_a_row;
  double first = 0, step = 0;  // of its twiddles
};

std::function<void()> launcher(const Problem& problem, const Extra& extra, const Data& in, const Data& out) {
  const std::string name = detail::text("bplg::bench::", extra.name, '<',
                                        problem.is_double ? "double" : "float", extra.arguments, '>');
  const auto kernel = detail::Kernel::load(0, {{"gpu/kernels/around_fft.hpp"}, name}, 0);
  const Data table = (problem.is_double ? twiddle_table<double>
                                        : twiddle_table<float>)(extra.threads_a_row, extra.first, extra.step);
  const AroundFft parameter{in.data(),
                            out.data(),
                            table.data(),
                            static_cast<unsigned>(problem.shape[1]),
                            static_cast<unsigned>(extra.threads_a_row),
                            static_cast<unsigned>(problem.shape[0] * extra.threads_a_row)};
  return [kernel, parameter, table, in, out] {
    constexpr unsigned block = 256;
    kernel.launch((parameter.threads + block - 1) / block, block, 0, nullptr, &parameter);
  };
}

// A cosine, sine or Hartley transform as users make it today: `fft` between a reordering and a twiddle
// kernel.
std::function<void()> around(const Library& fft, const Problem& problem, const Data& in, const Data& out) {
  const Size n = problem.shape[1];
  const double unit = 1 / static_cast<double>(n);
  const bool type4 = problem.family == Family::dct4;
  const Problem inner{
      type4 ? Family::fft : Family::rfft, problem.is_double, {problem.shape[0], type4 ? n / 2 : n}};
  const Data signal = problem.family == Family::dht ? in : Data(inner.input_type(), inner.shape, in.device());
  const Data spectrum(inner.output_type(), inner.output_shape(), in.device());
  const char* const sine = problem.family == Family::dst2 ? ", true" : ", false";

  std::vector<std::function<void()>> steps = {fft(inner, signal, spectrum)};
  if (problem.family == Family::dht) {
    steps.push_back(launcher(problem, {"after_hartley", "", n / 2 + 1}, spectrum, out));
  } else {
    const Extra before =
        type4 ? Extra{"before_type4", "", n / 2, unit / 4, unit} : Extra{"before_type2", sine, n / 2};
    const Extra after =
        type4 ? Extra{"after_type4", "", n / 2, 0, unit} : Extra{"after_type2", sine, n / 2 + 1, 0, unit / 2};
    steps.insert(steps.begin(), launcher(problem, before, in, signal));
    steps.push_back(launcher(problem, after, spectrum, out));
  }
  return [steps] {
    for (const auto& step : steps) step();
  };
}

void add_beside(const Problem& problem, const std::string& name, const Library& fft) {
  if (problem.family <= Family::rfft) return add_transform(problem, Device::cuda(), name, fft);
  if (problem.axes > 1) return;
  add_transform(problem, Device::cuda(), name, [fft](const Problem& same, const Data& in, const Data& out) {
    return around(fft, same, in, out);
  });
}

void add_libraries(const Problem& problem) {
  add_transform(problem, Device::cuda(), "bplg", with_bplg);
  // With no cuFFT to run, the kernels that go around it are checked around ours.
  if (simulated() && problem.family > Family::rfft) add_beside(problem, "unfused", with_bplg);
#ifdef BPLG_HAS_CUFFT
  if (!simulated()) add_beside(problem, "cufft", with_cufft);
#endif
  add_copy(problem.name(""),
           detail::checked_count(problem.shape) * size_of(problem.input_type()) +
               detail::checked_count(problem.output_shape()) * size_of(problem.output_type()));
}

// `extent` is the shape without the batch.
void add_problem(Family family, bool is_double, const Dims& extent, int axes = 1) {
  Problem problem{family, is_double, {1}, axes};
  for (const Size length : extent) {
    problem.shape.push_back(checking() ? std::min<Size>(length, extent.size() > 1 ? 32 : 65536) : length);
  }
  // An input of 512 MiB is several times the largest cache of any GPU.
  const Size each = detail::checked_count(problem.shape) * size_of(problem.input_type());
  problem.shape[0] = checking() ? 3 : (Size{512} << 20) / each;
  add_libraries(problem);
}

// A case for each target.
const Cases headline_cases(
    [] {
      for (const Size n : {1024, 4096, 1000}) add_problem(Family::fft, false, {n});
      for (const Family family : {Family::rfft, Family::dct2, Family::dht})
        add_problem(family, false, {1024});
      add_problem(Family::fft, false, {64, 64}, 2);
    },
    Rank::first);

const Cases power_of_two_cases(
    [] {
      // In so small a batch, the call and the launch are most of the time.
      for (const Dims& shape : {Dims(1, 64), Dims(1, 1024), Dims(16, 1024), Dims(256, 1024), Dims(1, 65536)})
        add_libraries({Family::fft, false, shape, 1, "small"});
      for (const Family family : {Family::rfft, Family::dct2})
        add_libraries({family, false, {16, 1024}, 1, "small"});
      for (Size n = 8; n <= 16384; n *= 2) add_problem(Family::fft, false, {n});
      for (const Size n : {64, 1024, 4096, 8192}) add_problem(Family::fft, true, {n});
    },
    Rank::early);

const Cases transform_cases([] {
  for (const Size n : {100, 243, 360, 1009, 1080, 3000, 1 << 15, 1 << 16, 108000, 1 << 18})
    add_problem(Family::fft, false, {n});
  add_problem(Family::fft, true, {1000});
  for (const Family family : {Family::rfft, Family::dht, Family::dct2, Family::dct4, Family::dst2}) {
    for (const Size n : {64, 1024, 16384}) add_problem(family, false, {n});
    add_problem(family, true, {1024});
  }
  add_problem(Family::dct2, false, {8, 8}, 2);
  add_problem(Family::fft, false, {1024, 1024}, 2);
  add_problem(Family::fft, false, {1 << 20});
});

// The reference takes a second or more for each of these.
const Cases long_cases(
    [] {
      add_problem(Family::fft, false, {128, 128, 128}, 3);
      add_problem(Family::dct2, false, {1024, 1024}, 2);
      add_problem(Family::fft, true, {1 << 20});
      add_problem(Family::fft, false, {512, 512, 16}, 2);
      add_problem(Family::fft, false, {1 << 22});
    },
    Rank::last);

}  // namespace
}  // namespace bplg::bench
