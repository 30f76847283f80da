// solve_poisson, beside FFTW's transforms of each plane round a vectorised Thomas algorithm.
#include "bench/support/poisson.hpp"

#include <cmath>

#include "bench/cpu/loops.hpp"

#ifdef BPLG_HAS_FFTW
#include <fftw3.h>
#endif

namespace bplg::bench {
namespace {

#ifdef BPLG_HAS_FFTW

// Two periodic axes take the real FFT, which is FFTW's fastest, into an array of its own.
std::function<void()> with_fftw(const Cube& cube, const Data& f, const Data& u) {
  const auto n = static_cast<int>(cube.n);
  const bool halves = cube.periodic == 2;
  const Size width = halves ? n + 2 : n;
  const Data modes = halves ? Data(f.type(), {n, n, width}) : u;
  const auto doubles = [](const Data& data) { return static_cast<double*>(data.data()); };
  const auto bins = [](double* plane) { return reinterpret_cast<fftw_complex*>(plane); };
  const unsigned flags = checking() ? FFTW_ESTIMATE : FFTW_MEASURE;
  const bool duct = cube.periodic == 1;
  using Owner = std::shared_ptr<std::remove_pointer_t<fftw_plan>>;
  const Owner there(halves ? fftw_plan_dft_r2c_2d(n, n, doubles(f), bins(doubles(modes)), flags)
                           : fftw_plan_r2r_2d(n, n, doubles(f), doubles(u), FFTW_REDFT10,
                                              duct ? FFTW_R2HC : FFTW_REDFT10, flags),
                    fftw_destroy_plan);
  const Owner back(halves ? fftw_plan_dft_c2r_2d(n, n, bins(doubles(modes)), doubles(u), flags)
                          : fftw_plan_r2r_2d(n, n, doubles(u), doubles(u), FFTW_REDFT01,
                                             duct ? FFTW_HC2R : FFTW_REDFT01, flags),
                   fftw_destroy_plan);

  const double periods[] = {halves ? 1.0 * n : 2.0 * n, cube.periodic > 0 ? 1.0 * n : 2.0 * n};
  const auto eigenvalue = [&](Size k, int axis) {
    return -4 * std::pow(std::sin(M_PI * static_cast<double>(k) / periods[axis]), 2);
  };
  std::vector<double> shifts;
  for (Size y = 0; y < n; ++y) {
    for (Size x = 0; x < width; ++x) shifts.push_back(eigenvalue(y, 0) + eigenvalue(halves ? x / 2 : x, 1));
  }
  const double scale = 1 / (periods[0] * periods[1]);
  return [=] {
    const auto plane = [&](const Data& data, Size z) { return doubles(data) + z * data.strides()[0]; };
    for (Size z = 0; z < n; ++z) {
      if (halves) fftw_execute_dft_r2c(there.get(), plane(f, z), bins(plane(modes, z)));
      if (!halves) fftw_execute_r2r(there.get(), plane(f, z), plane(u, z));
    }
    solve_modes(doubles(modes), n, n * width, shifts.data(), scale);
    for (Size z = 0; z < n; ++z) {
      if (halves) fftw_execute_dft_c2r(back.get(), bins(plane(modes, z)), plane(u, z));
      if (!halves) fftw_execute_r2r(back.get(), plane(u, z), plane(u, z));
    }
  };
}

#endif

const Cases poisson_cases([] {
  for (const int periodic : {0, 1, 2}) {
    const Cube cube{checking() ? 16 : 128, periodic};
    add_poisson(cube, Device::cpu());
#ifdef BPLG_HAS_FFTW
    add_poisson(cube, Device::cpu(), "fftw", with_fftw);
#endif
  }
});

}  // namespace
}  // namespace bplg::bench
