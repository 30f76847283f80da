// The transforms on the CPU, beside FFTW with FFTW_MEASURE.
#include "bench/support/transforms.hpp"

#include <filesystem>

#ifdef BPLG_HAS_FFTW
#include <fftw3.h>
#endif

namespace bplg::bench {
namespace {

#ifdef BPLG_HAS_FFTW

#define BPLG_FFTW_FUNCTIONS(prefix)                                        \
  static constexpr const char* name = #prefix "wisdom";                    \
  static constexpr auto plan_complex = prefix##plan_many_dft;              \
  static constexpr auto plan_half = prefix##plan_many_dft_r2c;             \
  static constexpr auto plan_real = prefix##plan_many_r2r;                 \
  static constexpr auto execute = prefix##execute;                         \
  static constexpr auto destroy = prefix##destroy_plan;                    \
  static constexpr auto load_wisdom = prefix##import_wisdom_from_filename; \
  static constexpr auto save_wisdom = prefix##export_wisdom_to_filename

template <class T>
struct Fftw;
template <>
struct Fftw<float> {
  BPLG_FFTW_FUNCTIONS(fftwf_);
};
template <>
struct Fftw<double> {
  BPLG_FFTW_FUNCTIONS(fftw_);
};

template <class T>
auto plan_fftw(const Problem& problem, const Data& in, const Data& out, unsigned flags) {
  const int batch = static_cast<int>(problem.shape[0]);
  const std::vector<int> n(problem.shape.begin() + 1, problem.shape.end());
  const int from = static_cast<int>(in.strides()[0]);
  const int to = static_cast<int>(out.strides()[0]);
  auto* const x = static_cast<T*>(in.data());
  auto* const y = static_cast<T*>(out.data());
  const auto complex = [](T* data) { return reinterpret_cast<T(*)[2]>(data); };
  if (problem.family == Family::fft) {
    return Fftw<T>::plan_complex(problem.axes, n.data(), batch, complex(x), nullptr, 1, from, complex(y),
                                 nullptr, 1, to, FFTW_FORWARD, flags);
  }
  if (problem.family == Family::rfft) {
    return Fftw<T>::plan_half(problem.axes, n.data(), batch, x, nullptr, 1, from, complex(y), nullptr, 1, to,
                              flags);
  }
  const std::vector<fftw_r2r_kind> kinds(n.size(), problem.family == Family::dht    ? FFTW_DHT
                                                   : problem.family == Family::dct2 ? FFTW_REDFT10
                                                   : problem.family == Family::dct4 ? FFTW_REDFT11
                                                                                    : FFTW_RODFT10);
  return Fftw<T>::plan_real(problem.axes, n.data(), batch, x, nullptr, 1, from, y, nullptr, 1, to,
                            kinds.data(), flags);
}

template <class T>
std::function<void()> with_fftw(const Problem& problem, const Data& in, const Data& out) {
  // Measuring takes minutes, so what it finds is kept in the build folder. FFTW refuses another build's.
  const auto wisdom =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / Fftw<T>::name;
  [[maybe_unused]] static const int loaded = Fftw<T>::load_wisdom(wisdom.c_str());
  const auto made =
      plan_fftw<T>(problem, in, out, (checking() ? FFTW_ESTIMATE : FFTW_MEASURE) | FFTW_PRESERVE_INPUT);
  if (made == nullptr) throw Error("FFTW made no plan");
  if (!checking()) Fftw<T>::save_wisdom(wisdom.c_str());
  const std::shared_ptr<std::remove_pointer_t<decltype(made)>> plan(made, Fftw<T>::destroy);
  return [plan, in, out] { Fftw<T>::execute(plan.get()); };
}

#endif

void add_problem(const Problem& problem) {
  add_transform(problem, Device::cpu(), "bplg", with_bplg);
#ifdef BPLG_HAS_FFTW
  add_transform(problem, Device::cpu(), "fftw", problem.is_double ? with_fftw<double> : with_fftw<float>);
#endif
}

// A batch of 2^18 points is a few megabytes: past the second-level cache, and within the last.
Dims batch_of(Size length) { return {checking() ? 3 : (Size{1} << 18) / length, length}; }

const Cases transform_cases([] {
  for (const Family family : {Family::fft, Family::rfft, Family::dct2, Family::dct4, Family::dht}) {
    for (const bool is_double : {false, true}) {
      for (Size n = 64; n <= (checking() ? 256 : 65536); n *= 2)
        add_problem({family, is_double, batch_of(n)});
    }
  }
  const Size side = checking() ? 64 : 1024;
  for (const bool is_double : {false, true}) {
    add_problem({Family::fft, is_double, batch_of(1009)});
    add_problem({Family::fft, is_double, {1, side * side}});
    add_problem({Family::fft, is_double, {1, side, side}, 2});
  }
});

}  // namespace
}  // namespace bplg::bench
