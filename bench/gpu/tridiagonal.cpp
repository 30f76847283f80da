// The tridiagonal solvers on a GPU, beside cuSPARSE and a plain copy. cuSPARSE works in place, and is timed
// without restoring what it overwrites.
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

enum class Routine { strided_batch, interleaved_thomas, interleaved_pivoting, one_system };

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
  T* const x = static_cast<T*>(a.x.data());

  std::size_t bytes = 0;
  if (routine == Routine::strided_batch) {
    BPLG_SPARSE(gtsv2StridedBatch_bufferSizeExt, n, dl, d, du, x, batch, n, &bytes)
  } else if (routine == Routine::one_system) {
    BPLG_SPARSE(gtsv2_bufferSizeExt, n, 1, dl, d, du, x, n, &bytes)
  } else {
    BPLG_SPARSE(gtsvInterleavedBatch_bufferSizeExt, algorithm, n, dl, d, du, x, batch, &bytes)
  }
  const Data buffer(ElementType::int32, {bytes / 4 + 1}, Device::cuda());
  return [owner, a, buffer, handle, routine, algorithm, n, batch, dl, d, du, x] {
    if (routine == Routine::strided_batch) {
      BPLG_SPARSE(gtsv2StridedBatch, n, dl, d, du, x, batch, n, buffer.data())
    } else if (routine == Routine::one_system) {
      BPLG_SPARSE(gtsv2, n, 1, dl, d, du, x, n, buffer.data())
    } else {
      BPLG_SPARSE(gtsvInterleavedBatch, algorithm, n, dl, d, du, x, batch, buffer.data())
    }
  };
}

void add_cusparse(const Systems& systems) {
  const auto add_routine = [&](const char* name, Routine routine) {
    add_solver(systems, Device::cuda(), name, [routine](const Systems& same, const SystemArrays& arrays) {
      return (same.is_double ? with_cusparse<double> : with_cusparse<float>)(routine, same, arrays);
    });
  };
  if (systems.batch == 1) {
    add_routine("cusparse_gtsv2", Routine::one_system);
  } else if (systems.kind == Kind::dominant) {
    add_routine("cusparse_gtsv2StridedBatch", Routine::strided_batch);
  } else if (systems.kind == Kind::interleaved) {
    add_routine("cusparse_gtsvInterleavedBatch", Routine::interleaved_thomas);
    add_routine("cusparse_gtsvInterleavedBatch_lu", Routine::interleaved_pivoting);
  }
}

#endif

// Five arrays of 2^25 floats are several times the largest cache of any GPU.
void add_systems(Kind kind, bool is_double, Size rows, bool batched, bool auto_alone) {
  if (checking()) rows = std::min<Size>(rows, 8192);
  const Systems systems{kind, is_double, !batched ? 1 : checking() ? 8 : (Size{1} << 25) / rows, rows};
  add_methods(systems, Device::cuda(), auto_alone || (checking() && rows != 512));
#ifdef BPLG_HAS_CUSPARSE
  if (!simulated()) add_cusparse(systems);
#endif
  add_copy(systems.name(""), 5 * systems.batch * rows * size_of(systems.type()));
}

const Cases tridiagonal_cases([] {
  for (const Kind kind : {Kind::dominant, Kind::interleaved}) {
    for (const Size n : {64, 512, 4096}) add_systems(kind, false, n, true, false);
    add_systems(kind, true, 512, true, true);
  }
  add_systems(Kind::pivots, false, 512, true, false);
  for (const Kind kind : {Kind::dominant, Kind::pivots}) add_systems(kind, false, 1 << 24, false, false);
});

}  // namespace
}  // namespace bplg::bench
