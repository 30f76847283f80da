// The tridiagonal solvers on one thread, beside the gtsv of the system's LAPACK and of MKL.
#include "bench/support/tridiagonal.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

#include "bench/cpu/peers.hpp"

namespace bplg::bench {
namespace {

// Null if there is no LAPACK. Linked in, it would add 11 MB to the bundle.
void* lapack_function([[maybe_unused]] const char* name) {
#ifdef BPLG_LAPACK_LIBRARY
  static void* const library = dlopen(BPLG_LAPACK_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  if (library != nullptr) return dlsym(library, name);
#endif
  return nullptr;
}

// gtsv destroys its arguments, so each system is first copied to where it stays in the cache.
template <class T>
std::function<void()> with_gtsv(void* function, const Systems& systems, const SystemArrays& a) {
  using Gtsv = void (*)(const int*, const int*, T*, T*, T*, T*, const int*, int*);
  const auto gtsv = reinterpret_cast<Gtsv>(function);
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

void add_peer(const Systems& systems, const char* name, void* function) {
  if (function == nullptr) return;
  add_solver(systems, Device::cpu(), name, [function](const Systems& same, const SystemArrays& arrays) {
    return (same.is_double ? with_gtsv<double> : with_gtsv<float>)(function, same, arrays);
  });
}

void add_systems(Systems systems, bool auto_alone) {
  if (checking()) {
    systems.batch = std::min<Size>(systems.batch, 19);
    systems.rows = std::min<Size>(systems.rows, 4096);
  }
  add_methods(systems, Device::cpu(), auto_alone);
  const char* const gtsv = systems.is_double ? "dgtsv_" : "sgtsv_";
  add_peer(systems, "lapack", lapack_function(gtsv));
  add_peer(systems, "mkl", mkl_function(gtsv));
  // MKL's solver without pivots takes the same arguments.
  if (systems.kind != Systems::Kind::pivots)
    add_peer(systems, "mkl_dtsvb", mkl_function(systems.is_double ? "ddtsvb_" : "sdtsvb_"));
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

// Several libraries answer to the name liblapack.so, and the last two parts of the real path tell them apart.
std::optional<std::string> lapack_version() {
  void* const function = lapack_function("ilaver_");
  Dl_info place{};
  if (function == nullptr || dladdr(function, &place) == 0) return {};
  int major = 0, minor = 0, patch = 0;
  reinterpret_cast<void (*)(int*, int*, int*)>(function)(&major, &minor, &patch);
  const std::filesystem::path file = std::filesystem::canonical(place.dli_fname);
  return detail::text("LAPACK ", major, '.', minor, '.', patch, " (",
                      (file.parent_path().filename() / file.filename()).string(), ')');
}

}  // namespace bplg::bench
