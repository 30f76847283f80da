// One tridiagonal matrix and many right-hand sides, in double: a grid beside a prefactored loop, and a few
// rows beside one call of dgtsv. A shape is (outer, rows, inner), or (systems, rows). bplg factors in every
// call.
#include <bplg/algorithms/tridiagonal.hpp>

#include <cmath>
#include <limits>

#include "bench/cpu/loops.hpp"
#include "bench/cpu/peers.hpp"

namespace bplg::bench {
namespace {

struct Job {
  Size outer, rows, inner;
  double side;  // the diagonal is 1 − 2 · side. Solved in place again and again, x must not decay to nothing
  bool periodic, in_place;

  double diagonal() const { return 1 - 2 * side; }
};

using Solver = std::function<std::function<void()>(const Job&, const Data& rhs, const Data& x)>;

double* doubles(const Data& data) { return static_cast<double*>(data.data()); }

// Of the last system, relative to its largest right-hand side.
double residual(const Job& job, const Data& rhs, const Data& x) {
  const auto at = [&](const Data& data, Size i) {
    const bool exists = job.periodic || (i >= 0 && i < job.rows);
    return exists
               ? doubles(data)[((job.outer - 1) * job.rows + (i + job.rows) % job.rows + 1) * job.inner - 1]
               : 0;
  };
  double sum = 0, largest = 0;
  for (Size i = 0; i < job.rows; ++i) {
    sum += std::abs(job.side * (at(x, i - 1) + at(x, i + 1)) + job.diagonal() * at(x, i) - at(rhs, i));
    largest = std::max(largest, std::abs(at(rhs, i)));
  }
  return sum / static_cast<double>(job.rows) / largest;
}

void add_solver(Name name, const Job& job, const char* library, const Solver& solver) {
  name.library = library;
  add(name, [=] {
    const Data given(ElementType::float64, {job.outer, job.rows, job.inner});
    const Data x(given.type(), given.shape());
    given.fill_random();
    x.assign(given);
    return Trial{solver(job, job.in_place ? x : given, x), [=] { return residual(job, given, x); },
                 4 * std::numeric_limits<double>::epsilon(), 2 * x.bytes()};
  });
}

std::function<void()> with_bplg(const Job& job, const Data& rhs, const Data& x) {
  const auto full = [&](double value) {
    Data line(ElementType::float64, {job.rows});
    std::fill_n(doubles(line), job.rows, value);
    return line;
  };
  const Data side = full(job.side), diagonal = full(job.diagonal());
  TridiagonalOptions options;
  options.axes = {1};
  options.periodic = job.periodic;
  const TridiagonalMatrix matrix{side, diagonal, side};
  return [plan = plan_solve_tridiagonal(matrix, rhs, x, options), matrix, side, diagonal, rhs, x] {
    plan(matrix, rhs, x, Run{nullptr, {}, 1});
  };
}

std::function<void()> with_loop(const Job& job, const Data& rhs, const Data& x) {
  return [loop = PrefactoredLoop(job.side, job.diagonal(), job.rows, job.periodic), job, rhs, x] {
    loop(doubles(rhs), doubles(x), job.outer, job.inner);
  };
}

Solver with_gtsv(void* function) {
  using Gtsv = void (*)(const int*, const int*, double*, double*, double*, double*, const int*, int*);
  return [gtsv = reinterpret_cast<Gtsv>(function)](const Job& job, const Data& /*the same*/, const Data& x) {
    return [gtsv, job, x] {
      const auto n = static_cast<int>(job.rows);
      const auto count = static_cast<int>(job.outer);
      std::vector<double> lower(n, job.side), diagonal(n, job.diagonal()), upper = lower;
      int info = 0;
      gtsv(&n, &count, lower.data(), diagonal.data(), upper.data(), doubles(x), &n, &info);
    };
  };
}

const Cases one_matrix_cases([] {
  const Size n = checking() ? 20 : 128;
  for (const bool periodic : {false, true}) {
    for (const bool in_place : {false, true}) {
      for (const Size inner : {n * n, n, Size{1}}) {
        const Job job{n * n / inner, n, inner, -0.5, periodic, in_place};
        const Name name{detail::text("one_matrix", periodic ? "_periodic" : "", in_place ? "-in_place" : ""),
                        "float64", shape_name({job.outer, n, inner}), ""};
        add_solver(name, job, "bplg", with_bplg);
        add_solver(name, job, "loop", with_loop);
      }
    }
  }
  for (const Size rows : {2, 3, 4, 8, 16}) {
    const Job job{checking() ? 99 : (1 << 17) / rows, rows, 1, -1e-7, false, true};
    const Name name{"one_matrix_few_rows", "float64", shape_name({job.outer, rows}), ""};
    add_solver(name, job, "bplg", with_bplg);
    if (void* const gtsv = lapack_function("dgtsv_")) add_solver(name, job, "lapack", with_gtsv(gtsv));
    if (void* const gtsv = mkl_function("dgtsv_")) add_solver(name, job, "mkl", with_gtsv(gtsv));
  }
});

}  // namespace
}  // namespace bplg::bench
