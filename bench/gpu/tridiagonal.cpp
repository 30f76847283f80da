// The banded solvers on a GPU, beside cuSPARSE and a plain copy. cuSPARSE works in place, so its arrays
// are written anew before each run, outside the time.
#include "bench/support/tridiagonal.hpp"

#include "bench/gpu/cuda.hpp"

#if __has_include(<cusparse.h>)
#include <cusparse.h>
#define BPLG_HAS_CUSPARSE
#endif

namespace bplg::bench {
namespace {

using Kind = Systems::Kind;

#ifdef BPLG_HAS_CUSPARSE

enum class Routine { strided_batch, interleaved_thomas, interleaved_pivoting, one_system, five_diagonals };

// Calls cusparseS… or cusparseD…, as T is float or double.
#define BPLG_SPARSE(function, ...)                                   \
  if constexpr (sizeof(T) == 4) {                                    \
    BPLG_CALL("cusparse", cusparseS##function, handle, __VA_ARGS__); \
  } else {                                                           \
    BPLG_CALL("cusparse", cusparseD##function, handle, __VA_ARGS__); \
  }

template <class T>
std::function<void()> with_cusparse(Routine routine, const Systems& systems, const SystemArrays& a) {
  cusparseHandle_t handle = nullptr;
  BPLG_CALL("cusparse", cusparseCreate, &handle);
  const std::shared_ptr<void> owner(nullptr, [handle](void*) {
    BPLG_FUNCTION("cusparse", cusparseDestroy)(handle);
  });
  const auto n = static_cast<int>(systems.rows);
  const auto batch = static_cast<int>(systems.batch);
  const int algorithm = routine == Routine::interleaved_pivoting ? 1 : 0;
  T* const dl = static_cast<T*>(a.lower.data());
  T* const d = static_cast<T*>(a.diagonal.data());
  T* const du = static_cast<T*>(a.upper.data());
  T* const ds = static_cast<T*>(a.lower2.data());
  T* const dw = static_cast<T*>(a.upper2.data());
  T* const x = static_cast<T*>(a.x.data());

  std::size_t bytes = 0;
  if (routine == Routine::strided_batch) {
    BPLG_SPARSE(gtsv2StridedBatch_bufferSizeExt, n, dl, d, du, x, batch, n, &bytes)
  } else if (routine == Routine::one_system) {
    BPLG_SPARSE(gtsv2_bufferSizeExt, n, 1, dl, d, du, x, n, &bytes)
  } else if (routine == Routine::five_diagonals) {
    BPLG_SPARSE(gpsvInterleavedBatch_bufferSizeExt, algorithm, n, ds, dl, d, du, dw, x, batch, &bytes)
  } else {
    BPLG_SPARSE(gtsvInterleavedBatch_bufferSizeExt, algorithm, n, dl, d, du, x, batch, &bytes)
  }
  const Data buffer(ElementType::int32, {bytes / 4 + 1}, Device::cuda());
  return [owner, a, buffer, handle, routine, algorithm, n, batch, ds, dl, d, du, dw, x] {
    if (routine == Routine::strided_batch) {
      BPLG_SPARSE(gtsv2StridedBatch, n, dl, d, du, x, batch, n, buffer.data())
    } else if (routine == Routine::one_system) {
      BPLG_SPARSE(gtsv2, n, 1, dl, d, du, x, n, buffer.data())
    } else if (routine == Routine::five_diagonals) {
      BPLG_SPARSE(gpsvInterleavedBatch, algorithm, n, ds, dl, d, du, dw, x, batch, buffer.data())
    } else {
      BPLG_SPARSE(gtsvInterleavedBatch, algorithm, n, dl, d, du, x, batch, buffer.data())
    }
  };
}

void add_cusparse(const Systems& systems) {
  const auto add_routine = [&](const char* name, Routine routine) {
    const Solver solver = [routine](const Systems& same, const SystemArrays& arrays) {
      return (same.is_double ? with_cusparse<double> : with_cusparse<float>)(routine, same, arrays);
    };
    add_solver(systems, Device::cuda(), name, solver, true);
  };
  if (systems.five) {
    if (systems.kind == Kind::interleaved)
      add_routine("cusparse_gpsvInterleavedBatch", Routine::five_diagonals);
  } else if (systems.batch == 1) {
    add_routine("cusparse_gtsv2", Routine::one_system);
  } else if (systems.kind == Kind::dominant) {
    add_routine("cusparse_gtsv2StridedBatch", Routine::strided_batch);
  } else if (systems.kind == Kind::interleaved) {
    add_routine("cusparse_gtsvInterleavedBatch", Routine::interleaved_thomas);
    add_routine("cusparse_gtsvInterleavedBatch_lu", Routine::interleaved_pivoting);
  }
}

#endif

void add_systems(Systems systems, bool auto_alone = true) {
  if (checking()) {
    systems.rows = std::min<Size>(systems.rows, 8192);
    systems.batch = std::min<Size>(systems.batch, 8 + systems.batch % 2);
  }
  add_methods(systems, Device::cuda(), auto_alone || (checking() && systems.rows != 512));
#ifdef BPLG_HAS_CUSPARSE
  if (!simulated()) add_cusparse(systems);
#endif
  add_copy(systems.name(""), systems.bytes());
}

// Five arrays of 2^25 floats are several times the largest cache of any GPU.
Systems large_batch(Kind kind, Size rows, bool is_double = false) {
  return {kind, is_double, (Size{1} << 25) / rows, rows};
}

const Cases headline_cases(
    [] {
      for (const Kind kind : {Kind::dominant, Kind::interleaved}) add_systems(large_batch(kind, 512));
    },
    Rank::first);

const Cases auto_cases(
    [] {
      // A grid of 2^k + 1 points, or a halo, starts rows in the middle of a sector. The batches of about
      // 2,048 fit in the L2 cache, and show whether the grid of blocks fills the GPU.
      for (const Size batch : {65536, 2048}) {
        for (const Size rows : {513, 512, 257, 129}) {
          add_systems({Kind::interleaved, false, batch + 1, rows, "odd"});
          add_systems({Kind::halo, false, batch, rows});
        }
        add_systems({Kind::interleaved, true, batch + 1, 513, "odd"});
      }
      for (const Kind kind : {Kind::dominant, Kind::interleaved}) {
        add_systems(large_batch(kind, 512, true));
        for (const Size rows : {64, 4096}) add_systems(large_batch(kind, rows));
        for (const Size batch : {16, 2048}) add_systems({kind, false, batch, 512, "small"});
      }
      add_systems({Kind::dominant, false, 1, 512, "small"});
      add_systems(large_batch(Kind::pivots, 512));
    },
    Rank::early);

const Cases family_cases([] {
  for (const bool is_double : {false, true}) {
    for (const Kind kind : {Kind::dominant, Kind::interleaved}) {
      Systems systems = large_batch(kind, 512, is_double);
      systems.shared = true;
      add_systems(systems);
      std::swap(systems.shared, systems.five);
      add_systems(systems, is_double);
    }
  }
});

const Cases method_cases([] {
  for (const Kind kind : {Kind::dominant, Kind::interleaved, Kind::pivots})
    add_systems(large_batch(kind, 512), false);
  for (const Kind kind : {Kind::dominant, Kind::pivots}) add_systems({kind, false, 1, 1 << 24});
});

const Cases more_method_cases(
    [] {
      for (const Kind kind : {Kind::dominant, Kind::interleaved}) {
        for (const Size rows : {64, 4096}) add_systems(large_batch(kind, rows), false);
      }
      for (const Kind kind : {Kind::dominant, Kind::pivots}) add_systems({kind, false, 1, 1 << 24}, false);
    },
    Rank::last);

}  // namespace
}  // namespace bplg::bench
