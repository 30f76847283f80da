// The tridiagonal solvers on one thread, beside LAPACK's gtsv.
#include "bench/support/tridiagonal.hpp"

#include <dlfcn.h>

#include <algorithm>

namespace bplg::bench {
namespace {

#ifdef BPLG_LAPACK_LIBRARY
// Null if there is no LAPACK. Linked in, it would add 11 MB to the bundle.
void* lapack() {
  static void* const library = dlopen(BPLG_LAPACK_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  return library;
}

// gtsv destroys its arguments, so each system is first copied to where it stays in the cache.
template <class T>
std::function<void()> with_lapack(const Systems& systems, const SystemArrays& a) {
  using Gtsv = void (*)(const int*, const int*, T*, T*, T*, T*, const int*, int*);
  const auto gtsv = reinterpret_cast<Gtsv>(dlsym(lapack(), sizeof(T) == 4 ? "sgtsv_" : "dgtsv_"));
  if (gtsv == nullptr) detail::fail(BPLG_LAPACK_LIBRARY, " lacks gtsv");
  return [gtsv, systems, a, copies = std::vector<T>(4 * systems.rows)]() mutable {
    const auto n = static_cast<int>(systems.rows);
    const bool interleaved = systems.kind == Systems::Kind::interleaved;
    const int one = 1;
    for (Size system = 0; system < systems.batch; ++system) {
      T* const x = static_cast<T*>(a.x.data()) + (interleaved ? system : system * n);
      T* const lines[] = {copies.data(), copies.data() + n, copies.data() + Size{2} * n,
                          interleaved ? copies.data() + Size{3} * n : x};
      const Data* const sources[] = {&a.lower, &a.diagonal, &a.upper, &a.rhs};
      for (int k = 0; k < 4; ++k) {
        const T* const source = static_cast<const T*>(sources[k]->data());
        if (!interleaved) std::copy_n(source + system * n, n, lines[k]);
        for (Size i = 0; interleaved && i < n; ++i) lines[k][i] = source[i * systems.batch + system];
      }
      int info = 0;
      gtsv(&n, &one, lines[0] + 1, lines[1], lines[2], lines[3], &n, &info);
      for (Size i = 0; interleaved && i < n; ++i) x[i * systems.batch] = lines[3][i];
    }
  };
}
#endif

void add_systems(Systems systems, bool auto_alone) {
  if (checking()) {
    systems.batch = std::min<Size>(systems.batch, 19);
    systems.rows = std::min<Size>(systems.rows, 4096);
  }
  add_methods(systems, Device::cpu(), auto_alone);
#ifdef BPLG_LAPACK_LIBRARY
  if (lapack() == nullptr) return;
  add_solver(systems, Device::cpu(), "lapack", systems.is_double ? with_lapack<double> : with_lapack<float>);
#endif
}

const Cases tridiagonal_cases([] {
  using Kind = Systems::Kind;
  constexpr Size rows_in_a_batch = 1 << 17;
  for (const bool is_double : {false, true}) {
    for (const Size n : {64, 256, 1024, 4096}) {
      for (const Kind kind : {Kind::dominant, Kind::interleaved, Kind::pivots})
        add_systems({kind, is_double, rows_in_a_batch / n, n}, n != 1024);
    }
    for (const Size n : {64, 256, 1024, 4096, 1 << 20}) {
      for (const Kind kind : {Kind::dominant, Kind::pivots}) add_systems({kind, is_double, 1, n}, true);
    }
  }
});

}  // namespace
}  // namespace bplg::bench
