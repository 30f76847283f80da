// FFTW, with FFTW_MEASURE but for the longest real transforms.
#include <filesystem>

#include "bench/cpu/peers.hpp"

#ifdef BPLG_HAS_FFTW
#include <fftw3.h>

namespace bplg::bench {
namespace {

#define BPLG_FFTW_FUNCTIONS(prefix)                                        \
  static constexpr const char* name = #prefix "wisdom";                    \
  static constexpr auto plan_complex = prefix##plan_many_dft;              \
  static constexpr auto plan_half = prefix##plan_many_dft_r2c;             \
  static constexpr auto plan_real = prefix##plan_many_r2r;                 \
  static constexpr auto run = prefix##execute;                             \
  static constexpr auto run_complex = prefix##execute_dft;                 \
  static constexpr auto run_half = prefix##execute_dft_r2c;                \
  static constexpr auto run_real = prefix##execute_r2r;                    \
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
auto as_complex(T* data) {
  return reinterpret_cast<T(*)[2]>(data);
}

// For the first `rows` of the batch.
template <class T>
auto make_plan(const Problem& problem, int rows, const Data& in, const Data& out, unsigned flags) {
  const std::vector<int> n(problem.shape.begin() + 1, problem.shape.end());
  const int from = static_cast<int>(in.strides()[0]);
  const int to = static_cast<int>(out.strides()[0]);
  auto* const x = static_cast<T*>(in.data());
  auto* const y = static_cast<T*>(out.data());
  if (problem.family == Family::fft) {
    return Fftw<T>::plan_complex(problem.axes, n.data(), rows, as_complex(x), nullptr, 1, from, as_complex(y),
                                 nullptr, 1, to, FFTW_FORWARD, flags);
  }
  if (problem.family == Family::rfft) {
    return Fftw<T>::plan_half(problem.axes, n.data(), rows, x, nullptr, 1, from, as_complex(y), nullptr, 1,
                              to, flags);
  }
  const std::vector<fftw_r2r_kind> kinds(n.size(), problem.family == Family::dht    ? FFTW_DHT
                                                   : problem.family == Family::dct2 ? FFTW_REDFT10
                                                   : problem.family == Family::dct4 ? FFTW_REDFT11
                                                                                    : FFTW_RODFT10);
  return Fftw<T>::plan_real(problem.axes, n.data(), rows, x, nullptr, 1, from, y, nullptr, 1, to,
                            kinds.data(), flags);
}

// Measuring takes minutes in all, so what it finds is kept in the build folder. FFTW refuses another build's.
template <class T>
auto measured_plan(const Problem& problem, int rows, const Data& in, const Data& out) {
  const auto wisdom =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / Fftw<T>::name;
  [[maybe_unused]] static const int loaded = Fftw<T>::load_wisdom(wisdom.c_str());
  constexpr unsigned flags = FFTW_MEASURE | FFTW_PRESERVE_INPUT;
  if (const auto known = make_plan<T>(problem, rows, in, out, flags | FFTW_WISDOM_ONLY)) return known;
  const auto made = make_plan<T>(problem, rows, in, out, flags);
  Fftw<T>::save_wisdom(wisdom.c_str());
  return made;
}

// The planner times its candidates on all the rows that it is given. So it gets a part of a large batch, and
// the plan runs on each part in turn, which must be aligned as the first is.
Size parts_of(const Data& in, const Data& out) {
  constexpr Size enough_points = 8192;
  constexpr Size alignment = 16;
  Size parts = 1;
  const auto can_halve = [&](const Data& data) {
    return data.shape()[0] % (2 * parts) == 0 && data.bytes() / (2 * parts) % alignment == 0;
  };
  while (in.size() / parts > enough_points && can_halve(in) && can_halve(out)) parts *= 2;
  return parts;
}

template <class T>
std::function<void()> with_fftw(const Problem& problem, const Data& in, const Data& out) {
  const Size parts = parts_of(in, out);
  const auto rows = static_cast<int>(problem.shape[0] / parts);
  // Measuring one long real transform takes it up to a minute or more.
  const bool estimates = checking() || (problem.family != Family::fft && problem.shape[1] > 65536);
  const auto made = estimates ? make_plan<T>(problem, rows, in, out, FFTW_ESTIMATE | FFTW_PRESERVE_INPUT)
                              : measured_plan<T>(problem, rows, in, out);
  if (made == nullptr) throw Error("FFTW made no plan");
  const std::shared_ptr<std::remove_pointer_t<decltype(made)>> plan(made, Fftw<T>::destroy);
  if (parts == 1) return [plan, in, out] { Fftw<T>::run(plan.get()); };
  return [plan, in, out, parts, family = problem.family] {
    const Size from = in.bytes() / parts / size_of(element_type_of<T>);
    const Size to = out.bytes() / parts / size_of(element_type_of<T>);
    for (Size part = 0; part < parts; ++part) {
      T* const x = static_cast<T*>(in.data()) + part * from;
      T* const y = static_cast<T*>(out.data()) + part * to;
      if (family == Family::fft) Fftw<T>::run_complex(plan.get(), as_complex(x), as_complex(y));
      if (family == Family::rfft) Fftw<T>::run_half(plan.get(), x, as_complex(y));
      if (family > Family::rfft) Fftw<T>::run_real(plan.get(), x, y);
    }
  };
}

}  // namespace

std::optional<Peer> fftw_peer() {
  return Peer{"fftw", fftw_version, [](const Problem&) { return true; },
              [](const Problem& problem, const Data& in, const Data& out) {
                return (problem.is_double ? with_fftw<double> : with_fftw<float>)(problem, in, out);
              }};
}

}  // namespace bplg::bench

#else

std::optional<bplg::bench::Peer> bplg::bench::fftw_peer() { return {}; }

#endif
