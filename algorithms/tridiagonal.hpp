/// Tridiagonal systems along one axis of an array. The other axes are the batch.
///
///   lower[i] · x[i − 1] + (diagonal[i] + shift) · x[i] + upper[i] · x[i + 1] = rhs[i],      0 ≤ i < n
///
/// With the methods `automatic` and `qr`, a system of status 0 has |Ax − b| ≤ 32 ε (|A||x| + |b|) in every
/// row, whatever the units of its rows and unknowns. No system affects another.
#pragma once

#include <bplg/algorithms/tridiagonal/status.hpp>
#include <bplg/plan/plan.hpp>

#include <string_view>

namespace bplg {

/// A view, or a number that stands for an array full of that number. Any view, real number or `std::complex`
/// converts to it.
class ArrayOrScalar {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  ArrayOrScalar(const InputView& array) : array_(array) {}

  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  ArrayOrScalar(T scalar) : scalar_(static_cast<double>(scalar)) {
    if constexpr (std::is_integral_v<T>) integer_ = static_cast<long double>(scalar);
  }

  template <class T>
  ArrayOrScalar(const std::complex<T>& scalar) : scalar_(scalar), is_complex_scalar_(true) {}
  // NOLINTEND(google-explicit-constructor)

  bool is_array() const { return array_.has_value(); }
  bool is_complex_scalar() const { return is_complex_scalar_; }
  const InputView& array() const { return array_.value(); }
  std::complex<double> scalar() const { return scalar_; }

  // Whether it is an integer that a T cannot hold. The solver refuses those.
  template <class T>
  bool is_rounded_by() const {
    return static_cast<T>(integer_) != integer_;
  }

 private:
  std::optional<InputView> array_;
  std::complex<double> scalar_;
  long double integer_ = 0;
  bool is_complex_scalar_ = false;
};

/// The three diagonals and a shift, written as `{lower, diagonal, upper}` or
/// `{lower, diagonal, upper, shift}`. The arrays among them have the same element type: that of the
/// right-hand side, or its real type. A 1-D diagonal lies along the axis. Any other has the right-hand side's
/// rank, and broadcasts.
struct TridiagonalMatrix {
  /// `lower` and `upper` have n − 1 entries, as in LAPACK: lower[0] then belongs to row 1. Or they have n, as
  /// in cuSPARSE and the formula above: lower[0] and upper[n − 1] are then the corners of a periodic system,
  /// and are otherwise ignored.
  ArrayOrScalar lower = 0;
  ArrayOrScalar diagonal = 0;
  ArrayOrScalar upper = 0;
  /// One value for each system: the right-hand side's shape, without the axis or with 1 there.
  ArrayOrScalar shift = 0;
};

/// How to solve. `automatic` is safe on any matrix.
enum class TridiagonalMethod {
  automatic,  // fast elimination, checked; a stable method for the systems that fail the check
  qr,         // Givens rotations and iterative refinement
  // These do not pivot, and make no second try. An x that fails their check gets status 2.
  thomas,          // the Thomas algorithm
  cr,              // cyclic reduction
  pcr,             // parallel cyclic reduction
  wang_mou,        // Wang and Mou's divide and conquer
  ladner_fischer,  // Ladner and Fischer's prefix scan
};

/// Convert a method to its name and back. `automatic` is called "auto". An unknown name throws
/// `ArgumentError`.
const char* name_of(TridiagonalMethod method);
TridiagonalMethod tridiagonal_method(std::string_view name);

/// The options of `solve_tridiagonal`. A `TridiagonalMethod` converts to it.
struct TridiagonalOptions : Options {
  bool periodic = false;  ///< x[−1] is x[n − 1], and x[n] is x[0]
  /// The default pivots when a system needs it.
  TridiagonalMethod method = TridiagonalMethod::automatic;

  TridiagonalOptions() = default;
  TridiagonalOptions(const Options& options) : Options(options) {}  // NOLINT(google-explicit-constructor)
  TridiagonalOptions(TridiagonalMethod named) : method(named) {}    // NOLINT(google-explicit-constructor)
  template <class Other, class = detail::IfOtherFamily<Other, TridiagonalOptions>>
  TridiagonalOptions(const Other& of_another_family) = delete;
};

/// Thrown for a system of status 2 or 3, by a call that has no status array. All other systems have been
/// solved.
class TridiagonalError : public Error {
 public:
  TridiagonalError(const std::string& message, Size system, int status)
      : Error(message), system_(system), status_(status) {}

  Size system() const { return system_; }  ///< the first that failed, counted in row-major order
  int status() const { return status_; }   ///< its TridiagonalStatus

 private:
  Size system_;
  int status_;
};

/// Solves every system. `x` has the shape and type of `rhs`, and may be the same view.
///
/// The first form waits for the device. It throws `TridiagonalError` if a system failed, and otherwise
/// returns the worst status, 0 or 1. The second form neither waits nor throws that error. It writes each
/// system's status to an int32 array, shaped like `rhs` without the axis or with 1 there.
///
/// A matrix that many systems share is factored once in each call.
int solve_tridiagonal(const TridiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                      const TridiagonalOptions& options = {});
void solve_tridiagonal(const TridiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                       const OutputView& status, const TridiagonalOptions& options = {});

namespace detail::banded {
class Call;
}

/// What the solvers' plans have in common. Each is like a `Plan`, and is called in the form in which it was
/// made: with a status array or without. Without one it waits for the device, so it cannot be captured in a
/// CUDA graph. A plan that was made by its default constructor is empty, and running it throws.
class SolverPlan {
 public:
  /// As for a Plan.
  Device device() const { return plan_.device(); }
  std::size_t workspace_bytes() const { return plan_.workspace_bytes(); }
  std::vector<PassInfo> passes() const { return plan_.passes(); }
  std::string explain() const { return plan_.explain(); }

 private:
  friend class detail::banded::Call;
  friend Plan& plan_within(SolverPlan& plan) { return plan.plan_; }

  Plan plan_;
  TridiagonalMethod method_ = TridiagonalMethod::automatic;
  bool takes_status_ = false;
};

/// A `SolverPlan` that takes the matrix in each run. It fixes which coefficients are scalars, but not their
/// values.
class TridiagonalPlan : public SolverPlan {
 public:
  /// As `solve_tridiagonal`.
  int operator()(const TridiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                 const Run& run = {}) const;
  void operator()(const TridiagonalMatrix& matrix, const InputView& rhs, const OutputView& x,
                  const OutputView& status, const Run& run = {}) const;
};

template <>
inline constexpr std::size_t detail::written_arguments<TridiagonalPlan, 4> = 2;  // x and the status

/// Make a plan for either form of `solve_tridiagonal`.
TridiagonalPlan plan_solve_tridiagonal(const TridiagonalMatrix& matrix, const InputView& rhs,
                                       const OutputView& x, const TridiagonalOptions& options = {});
TridiagonalPlan plan_solve_tridiagonal(const TridiagonalMatrix& matrix, const InputView& rhs,
                                       const OutputView& x, const OutputView& status,
                                       const TridiagonalOptions& options = {});

/// A `SolverPlan` that has its own copy of a matrix, with its factors.
class FactoredPlan : public SolverPlan {
 public:
  /// As `solve_tridiagonal`.
  int operator()(const InputView& rhs, const OutputView& x, const Run& run = {}) const;
  void operator()(const InputView& rhs, const OutputView& x, const OutputView& status,
                  const Run& run = {}) const;
};

template <>
inline constexpr std::size_t detail::written_arguments<FactoredPlan, 3> = 2;

/// A plan for a fixed matrix. It reads `matrix` now, from the host or the device, and factors it. Run it as
/// `plan(rhs, x)` or `plan(rhs, x, status)`.
FactoredPlan plan_solve_tridiagonal_with(const TridiagonalMatrix& matrix, const InputView& rhs,
                                         const OutputView& x, const TridiagonalOptions& options = {});
FactoredPlan plan_solve_tridiagonal_with(const TridiagonalMatrix& matrix, const InputView& rhs,
                                         const OutputView& x, const OutputView& status,
                                         const TridiagonalOptions& options = {});

}  // namespace bplg
