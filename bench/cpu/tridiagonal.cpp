// The banded solvers on one thread, beside the gtsv and gbsv of the system's LAPACK and of MKL.
#include "bench/support/tridiagonal.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

#include "bench/cpu/peers.hpp"

namespace bplg::bench {

// Linked in, it would add 11 MB to the bundle.
void* lapack_function([[maybe_unused]] const char* name) {
#ifdef BPLG_LAPACK_LIBRARY
  static void* const library = dlopen(BPLG_LAPACK_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  if (library != nullptr) return dlsym(library, name);
#endif
  return nullptr;
}

namespace {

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

// Each system is copied to LAPACK's band storage, which has two more rows for the fill-in.
template <class T>
std::function<void()> with_gbsv(void* function, const Systems& systems, const SystemArrays& a) {
  using Gbsv =
      void (*)(const int*, const int*, const int*, const int*, T*, const int*, int*, T*, const int*, int*);
  const auto gbsv = reinterpret_cast<Gbsv>(function);
  return [gbsv, systems, a, band = std::vector<T>(7 * systems.rows),
          pivots = std::vector<int>(systems.rows)]() mutable {
    const auto n = static_cast<int>(systems.rows);
    const int one = 1, reach = 2, height = 7;
    for (Size first = 0; first < systems.batch * n; first += n) {
      const Data* const diagonals[] = {&a.lower2, &a.lower, &a.diagonal, &a.upper, &a.upper2};
      for (int offset = -reach; offset <= reach; ++offset) {
        const T* const entries = static_cast<const T*>(diagonals[reach + offset]->data()) + first;
        for (Size i = std::max(-offset, 0); i < std::min(n - offset, n); ++i)
          band[(i + offset) * height + (2 * reach - offset)] = entries[i];
      }
      T* const x = static_cast<T*>(a.x.data()) + first;
      std::copy_n(static_cast<const T*>(a.rhs.data()) + first, n, x);
      int info = 0;
      gbsv(&n, &reach, &reach, &one, band.data(), &height, pivots.data(), x, &n, &info);
    }
  };
}

void add_peer(const Systems& systems, const char* name, void* function) {
  if (function == nullptr) return;
  add_solver(systems, Device::cpu(), name, [function](const Systems& same, const SystemArrays& arrays) {
    if (same.five) return (same.is_double ? with_gbsv<double> : with_gbsv<float>)(function, same, arrays);
    return (same.is_double ? with_gtsv<double> : with_gtsv<float>)(function, same, arrays);
  });
}

void add_systems(Systems systems, bool auto_alone) {
  if (checking()) {
    systems.batch = std::min<Size>(systems.batch, 19);
    systems.rows = std::min<Size>(systems.rows, 4096);
  }
  add_methods(systems, Device::cpu(), auto_alone);
  const std::string routine = detail::text(systems.is_double ? 'd' : 's', systems.five ? "gbsv_" : "gtsv_");
  add_peer(systems, "lapack", lapack_function(routine.c_str()));
  add_peer(systems, "mkl", mkl_function(routine.c_str()));
  // MKL's solver without pivots takes the same arguments.
  if (systems.kind != Systems::Kind::pivots && !systems.five)
    add_peer(systems, "mkl_dtsvb", mkl_function(systems.is_double ? "ddtsvb_" : "sdtsvb_"));
}

const Cases tridiagonal_cases([] {
  using Kind = Systems::Kind;
  constexpr Size rows_in_a_batch = 1 << 17;
  for (const bool is_double : {false, true}) {
    for (const Size n : {64, 256, 1024, 4096}) {
      for (const Kind kind : {Kind::dominant, Kind::interleaved, Kind::pivots})
        add_systems({kind, is_double, rows_in_a_batch / n, n}, n != 1024);
      add_systems({Kind::dominant, is_double, rows_in_a_batch / n, n, "", true}, n != 1024);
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
