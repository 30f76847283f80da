/// One tridiagonal system inside your own CUDA kernel, on registers and your shared memory:
///
///   using Solver = bplg::BlockTridiagonal<float, 512, 64>;
///   __shared__ Solver::Storage storage;
///   const int status = Solver(storage).solve(lower, diagonal, upper, rhs, x);
///
/// The block is one-dimensional and has `Threads` threads, all of which make the call. Thread t holds `items`
/// consecutive rows, from row t · `items`. Items past row N − 1 are neither read nor written. Synchronise the
/// block before you use the storage again.
#pragma once

#include <bplg/algorithms/tridiagonal/first_try.hpp>
#include <bplg/algorithms/tridiagonal/qr.hpp>
#include <bplg/algorithms/tridiagonal/two_sided.hpp>
#include <bplg/gpu/kernels/tree_block_rounds.hpp>
#include <bplg/gpu/kernels/tree_block_sequence.hpp>

namespace bplg {

/// The default method of `solve_tridiagonal`, with the same guarantees. `T` is float, double or a
/// `bplg::Complex` of either. The coefficients of a complex system may be real.
template <class T, int N, int Threads, class Coefficient = T>
class BlockTridiagonal {
 public:
  static_assert(N >= 1 && Threads >= 1 && Threads <= 1024, "bplg: a block has 1 to 1024 threads, and N ≥ 1");
  static constexpr int items = (N + Threads - 1) / Threads;  ///< rows in each thread

 private:
  using In = detail::TreeItem<Tuple<Coefficient, Coefficient, Coefficient, Coefficient, T>>;
  using Shape = detail::gpu::TreeShape<items, Threads>;
  using Fast = detail::gpu::BlockTree<detail::banded::FirstTry, In, Shape>;
  // The later tries are seldom needed, and should not cost the kernel its registers.
  struct Rolled : Shape {
    static constexpr int unrolled = 1;
  };
  using Refined = detail::gpu::BlockRounds<detail::banded::TridiagonalQr, In, Rolled>;
  using Sure = detail::gpu::BlockSequence<detail::banded::TwoSided, In, Rolled>;
  static_assert(Fast::shared_bytes <= Refined::shared_bytes && Sure::shared_bytes <= Refined::shared_bytes);

 public:
  /// Declare it __shared__.
  struct Storage {
    alignas(16) char bytes[Refined::shared_bytes];
  };

  /// Every thread of the block makes one.
  BPLG_DEVICE explicit BlockTridiagonal(Storage& storage) : storage_(storage) {}

  /// Returns a TridiagonalStatus, the same in every thread. `x` may be `rhs`. The lower entry of row 0 and
  /// the upper entry of row N − 1 are the corners if `periodic`, and are otherwise ignored.
  BPLG_DEVICE int solve(const Coefficient (&lower)[items], const Coefficient (&diagonal)[items],
                        const Coefficient (&upper)[items], const T (&rhs)[items], T (&x)[items],
                        bool periodic = false) const {
    const detail::banded::FirstTry fast{};
    Fast first_try(fast, storage_.bytes);
    const int first_row = first_try.rank() * items;
    const auto read = [&](int i) {
      const Coefficient zero{};
      return In{bplg::tuple(periodic || first_row + i > 0 ? lower[i] : zero, diagonal[i],
                            periodic || first_row + i < N - 1 ? upper[i] : zero, zero, rhs[i]),
                {}};
    };
    T result[items] = {};
    const auto write = [&](int i, const T& value) { result[i] = value; };

    Verdict verdict = first_try.whole_line(N, read, write);
    if (!verdict.kept) {
      // Copies, since an array with a variable index cannot be in registers.
      In rows[items];
      T solution[items] = {};
      BPLG_UNROLL
      for (int i = 0; i < items; ++i) rows[i] = first_row + i < N ? read(i) : In{};
      verdict = solve_again(rows, solution, periodic);
      BPLG_UNROLL
      for (int i = 0; i < items; ++i) result[i] = solution[i];
    }
    BPLG_UNROLL
    for (int i = 0; i < items; ++i) {
      if (first_row + i < N) x[i] = verdict.kept ? result[i] : fast.blank<T>(verdict.code);
    }
    return verdict.code;
  }

 private:
  BPLG_DEVICE Verdict solve_again(const In (&rows)[items], T (&x)[items], bool periodic) const {
    const auto read = [&](int i) { return rows[i]; };
    const auto write = [&](int i, const T& value) { x[i] = value; };
    detail::banded::TridiagonalQr refinement;
    refinement.is_last = periodic;
    detail::gpu::block_barrier();
    const Verdict verdict = Refined(refinement, storage_.bytes).whole_line(N, read, write);
    if (verdict.code != Verdict::pending) return verdict;
    const detail::banded::TwoSided two_sided{};
    detail::gpu::block_barrier();
    return Sure(two_sided, storage_.bytes).whole_line(N, read, write);
  }

  Storage& storage_;
};

}  // namespace bplg
