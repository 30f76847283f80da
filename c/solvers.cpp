// The planners of the solvers.
#include <bplg/algorithms/banded/statuses.hpp>
#include <bplg/algorithms/pentadiagonal.hpp>
#include <bplg/algorithms/poisson.hpp>
#include <bplg/plan/program.hpp>
#include <c/convert.hpp>

#include <cstring>

namespace bplg::detail::c {
namespace {

template <class T>
std::complex<double> read_number(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return static_cast<std::complex<double>>(value);
}

using NumberReader = std::complex<double> (*)(const void*);

NumberReader reader_of(ElementType type, const char* name) {
  switch (type) {
    case ElementType::float32:
      return read_number<float>;
    case ElementType::float64:
      return read_number<double>;
    case ElementType::complex64:
      return read_number<std::complex<float>>;
    case ElementType::complex128:
      return read_number<std::complex<double>>;
    case ElementType::int32:
      return read_number<std::int32_t>;
    case ElementType::int64:
      return read_number<std::int64_t>;
    default:
      fail(name, " is a number of type ", name_of(type),
           ", but needs float32, float64, int32, int64 or a complex type of those floats");
  }
}

// A diagonal or the shift, as the caller described it: an array, a number, or nothing.
struct Coefficient {
  Coefficient(const bplg_array& given, const char* called) : name(called) {
    if (given.type == 0 && given.rank == 0 && given.data == nullptr) return;
    view = view_of(&given, name);
    if (view->rank() == 0 && is_on_host(*view)) reader = reader_of(view->type(), name);
  }

  std::complex<double> number_at(const void* address) const {
    if (address == nullptr) fail(name, " is a null pointer, but its value is needed");
    return reader(address);
  }

  // A plan that takes the matrix in each run asks only which coefficients are numbers, and which complex.
  ArrayOrScalar for_planner(bool kept) const {
    if (!view) return 0;
    if (reader == nullptr) return *view;
    const std::complex<double> number = kept ? number_at(view->data()) : 0;
    return holds_complex(view->type()) ? ArrayOrScalar(number) : ArrayOrScalar(number.real());
  }

  const char* name;
  std::optional<InputView> view;
  NumberReader reader = nullptr;  // of a number
};

using Matrix = std::vector<Coefficient>;

// The plan within takes every coefficient, in one type, and always a status. This supplies what the caller
// does not, and goes by addresses alone, since building views would be much of a short solve.
class SolverRunner : public Runner {
 public:
  SolverRunner(const Plan& plan, Matrix matrix, bool takes_status, TridiagonalMethod method)
      : Runner(plan, left_out(matrix) + (takes_status ? 0 : 1)),
        matrix_(std::move(matrix)),
        takes_status_(takes_status),
        in_double_(is_double(plan.layout(0).type())),
        method_(method) {
    for (const Coefficient& coefficient : matrix_) names_.push_back(coefficient.name);
    names_.insert(names_.end(), {"rhs", "x", "status"});
  }

  void run(void* const* addresses, int count, const Run& run) const override {
    check_count(count);
    // A real value is the first half of a complex one.
    union Number {
      Complex<float> narrow;
      Complex<double> wide;
    } numbers[most_coefficients];
    void* all[most_coefficients + 3];
    int at = 0;
    for (const Coefficient& coefficient : matrix_) {
      if (coefficient.view && coefficient.reader == nullptr) {
        all[at++] = *addresses++;
        continue;
      }
      const std::complex<double> value = coefficient.view ? coefficient.number_at(*addresses++) : 0;
      if (in_double_) {
        numbers[at].wide = {value.real(), value.imag()};
      } else {
        numbers[at].narrow = {static_cast<float>(value.real()), static_cast<float>(value.imag())};
      }
      all[at] = &numbers[at];
      ++at;
    }
    all[at] = addresses[0];
    all[at + 1] = addresses[1];
    const auto solve = [&](void* status) {
      all[at + 2] = status;
      program().run_at(all, at + 3, run, names_.data());
    };
    if (takes_status_) return solve(addresses[2]);
    banded::with_own_statuses(program().arguments.back().layout, method_, solve);
  }

 private:
  static constexpr int most_coefficients = 6;

  static int left_out(const Matrix& matrix) {
    return static_cast<int>(
        std::count_if(matrix.begin(), matrix.end(), [](const Coefficient& each) { return !each.view; }));
  }

  std::vector<const char*> names_;
  Matrix matrix_;  // empty if the plan keeps its own
  bool takes_status_, in_double_;
  TridiagonalMethod method_;
};

Matrix five_diagonals(const bplg_matrix* matrix) {
  const bplg_matrix& m = required(matrix, "matrix");
  return {{m.lower2, "lower2"}, {m.lower, "lower"},   {m.diagonal, "diagonal"},
          {m.upper, "upper"},   {m.upper2, "upper2"}, {m.shift, "shift"}};
}

Matrix three_diagonals(const bplg_matrix* matrix) {
  const Matrix m = five_diagonals(matrix);
  if (m[0].view || m[4].view) fail("a tridiagonal matrix has no lower2 or upper2; use solve_pentadiagonal");
  return {m[1], m[2], m[3], m[5]};
}

TridiagonalMatrix tridiagonal(const Matrix& m, bool kept) {
  return {m[0].for_planner(kept), m[1].for_planner(kept), m[2].for_planner(kept), m[3].for_planner(kept)};
}

PentadiagonalMatrix pentadiagonal(const Matrix& m) {
  const auto each = [&](int i) { return m[i].for_planner(false); };
  return {each(0), each(1), each(2), each(3), each(4), each(5)};
}

// `make` takes rhs, x, the status if there is one, and the options. `taken` is what each run takes before
// those.
template <class Make>
std::unique_ptr<Runner> solver(Matrix taken, const bplg_array* rhs, const bplg_array* x,
                               const bplg_array* status, const bplg_solve_options* options,
                               const Make& make) {
  using M = TridiagonalMethod;
  const bplg_solve_options given = given_or_zeros(options);
  auto own = common_options<TridiagonalOptions>(given);
  own.periodic = given.periodic != 0;
  own.method = choice(given.method, "method",
                      {M::automatic, M::qr, M::thomas, M::cr, M::pcr, M::wang_mou, M::ladner_fischer});
  const InputView in = view_of(rhs, "rhs");
  const OutputView out = view_of(x, "x");
  SolverPlan plan = status != nullptr ? make(in, out, view_of(status, "status"), own) : make(in, out, own);
  return std::make_unique<SolverRunner>(plan_within(plan), std::move(taken), status != nullptr, own.method);
}

PoissonAxis poisson_axis_of(const bplg_poisson_axis& given) {
  const auto boundaries = {Boundary::dirichlet, Boundary::neumann, Boundary::periodic};
  return {or_default(given.spacing, 1.0), choice(given.low, "low", boundaries),
          choice(given.high, "high", boundaries), choice(given.grid, "grid", {Grid::cell, Grid::vertex}),
          list_of(given.widths, "widths", any_count)};
}

}  // namespace
}  // namespace bplg::detail::c

using namespace bplg;
using namespace bplg::detail::c;

bplg_code bplg_plan_solve_tridiagonal(bplg_plan* plan, const bplg_matrix* matrix, const bplg_array* rhs,
                                      const bplg_array* x, const bplg_array* status,
                                      const bplg_solve_options* options) {
  return planned(plan, [&] {
    const Matrix m = three_diagonals(matrix);
    return solver(m, rhs, x, status, options, [&](const auto&... rest) {
      return plan_solve_tridiagonal(tridiagonal(m, false), rest...);
    });
  });
}

bplg_code bplg_plan_solve_pentadiagonal(bplg_plan* plan, const bplg_matrix* matrix, const bplg_array* rhs,
                                        const bplg_array* x, const bplg_array* status,
                                        const bplg_solve_options* options) {
  return planned(plan, [&] {
    const Matrix m = five_diagonals(matrix);
    return solver(m, rhs, x, status, options,
                  [&](const auto&... rest) { return plan_solve_pentadiagonal(pentadiagonal(m), rest...); });
  });
}

bplg_code bplg_plan_solve_tridiagonal_with(bplg_plan* plan, const bplg_matrix* matrix, const bplg_array* rhs,
                                           const bplg_array* x, const bplg_array* status,
                                           const bplg_solve_options* options) {
  return planned(plan, [&] {
    const TridiagonalMatrix kept = tridiagonal(three_diagonals(matrix), true);
    return solver({}, rhs, x, status, options,
                  [&](const auto&... rest) { return plan_solve_tridiagonal_with(kept, rest...); });
  });
}

bplg_code bplg_plan_solve_poisson(bplg_plan* plan, const bplg_array* f, const bplg_array* u,
                                  const bplg_poisson_axis* box, int box_rank,
                                  const bplg_poisson_options* options) {
  return planned(plan, [&] {
    const bplg_poisson_options given = given_or_zeros(options);
    auto own = common_options<PoissonOptions>(given);
    own.shift = given.shift;
    check_list(box, box_rank, "box");
    for (int axis = 0; axis < box_rank; ++axis) own.box.push_back(poisson_axis_of(box[axis]));
    return plan_solve_poisson(view_of(f, "f"), view_of(u, "u"), own);
  });
}
