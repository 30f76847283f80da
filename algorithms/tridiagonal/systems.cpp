#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/tridiagonal/systems.hpp>

#include <new>

namespace bplg::detail::tridiagonal {
namespace {

constexpr const char* names[] = {"lower", "diagonal", "upper", "shift"};

const ArrayOrScalar& coefficient(const TridiagonalMatrix& matrix, int position) {
  const ArrayOrScalar* const all[] = {&matrix.lower, &matrix.diagonal, &matrix.upper, &matrix.shift};
  return *all[position];
}

ElementType real_type_of(ElementType type) {
  if (type == ElementType::complex64) return ElementType::float32;
  return type == ElementType::complex128 ? ElementType::float64 : type;
}

// Which of the right-hand side's axes an array's axis i stands for. One of a system's values lacks the axis.
int axis_for(int i, int own_rank, int rank, int axis, bool one_a_system) {
  if (own_rank == rank) return i;
  if (!one_a_system) return axis;
  return i < axis ? i : i + 1;
}

void check_coefficient(int position, const Dims& own, const Dims& shape, int axis, bool periodic) {
  const bool is_shift = position == shift_at;
  const int rank = shape.size();
  if (own.size() != 0 && own.size() != rank && own.size() != (is_shift ? rank - 1 : 1)) {
    fail(names[position], " has shape ", own, ", but rhs has shape ", shape, "; give it that rank, or ",
         is_shift ? "leave out the system's axis" : "one axis to lie along the system");
  }
  const Size n = shape[axis];
  const bool off_diagonal = position == lower_at || position == upper_at;
  for (int i = 0; i < own.size(); ++i) {
    const int at = axis_for(i, own.size(), rank, axis, is_shift);
    if (own[i] == 1 || (at != axis && own[i] == shape[at])) continue;
    if (at != axis) {
      fail(names[position], " has shape ", own,
           ", which does not broadcast to the systems of an rhs of shape ", shape, " along axis ", axis);
    }
    if (is_shift)
      fail("shift has shape ", own, ", but holds one value a system; make its axis ", axis, " 1 long");
    if (own[i] == n || (off_diagonal && !periodic && own[i] == n - 1)) continue;
    fail(names[position], " has length ", own[i], ", but a ", periodic ? "periodic " : "", "system of ", n,
         " rows needs ", n, off_diagonal && !periodic ? text(" or ", n - 1) : "");
  }
}

// With the rank of `shape`, and its lengths on every axis but the system's.
Operand spread(const Operand& given, const Dims& shape, int axis, bool one_a_system) {
  Operand result{given.slot, given.offset, given.type, shape, shape};
  for (int i = 0; i < shape.size(); ++i) result.strides[i] = 0;
  result.shape[axis] = 1;
  for (int i = 0; i < given.shape.size(); ++i) {
    const int at = axis_for(i, given.shape.size(), shape.size(), axis, one_a_system);
    result.strides[at] = given.strides[i];
    if (at == axis) result.shape[axis] = given.shape[i];
  }
  return result;
}

}  // namespace

ElementType coefficient_type(const TridiagonalMatrix& matrix, const InputView& rhs, const InputView& x) {
  const ElementType real = real_type_of(rhs.type());
  if (real != ElementType::float32 && real != ElementType::float64)
    fail("solve_tridiagonal takes float32, float64, complex64 or complex128, but rhs is ",
         name_of(rhs.type()));
  if (x.type() != rhs.type())
    fail("x is ", name_of(x.type()), ", but must have the type of rhs, ", name_of(rhs.type()));

  int typed = -1;  // the first coefficient whose type is settled
  ElementType type = real;
  for (int i = 0; i < rhs_at; ++i) {
    const ArrayOrScalar& given = coefficient(matrix, i);
    if (!given.is_array() && !given.is_complex_scalar()) continue;
    if (!given.is_array() && rhs.type() == real)
      fail(names[i], " is a complex number, but rhs is ", name_of(real), "; make rhs and x complex");
    const ElementType own = given.is_array() ? given.array().type() : rhs.type();
    if (own != rhs.type() && own != real) {
      fail(names[i], " is ", name_of(own), ", but with an rhs of ", name_of(rhs.type()), " it must be ",
           name_of(real), real == rhs.type() ? "" : text(" or ", name_of(rhs.type())));
    }
    if (typed >= 0 && own != type) {
      fail(names[typed], " is ", name_of(type), " and ", names[i], " is ", name_of(own),
           "; if one coefficient is complex, every array among them must be");
    }
    typed = typed < 0 ? i : typed;
    type = own;
  }
  return type;
}

int check_shapes(const TridiagonalMatrix& matrix, const InputView& rhs, const InputView& x,
                 const TridiagonalOptions& options) {
  const int axis = resolve_axis(options, rhs.rank(), "solve_tridiagonal");
  if (x.shape() != rhs.shape()) fail("x has shape ", x.shape(), ", but must have that of rhs, ", rhs.shape());
  if (rhs.shape()[axis] == 0)
    fail("a system needs at least 1 row, but axis ", axis, " of the shape ", rhs.shape(), " is empty");
  for (int i = 0; i < rhs_at; ++i) {
    const ArrayOrScalar& given = coefficient(matrix, i);
    if (given.is_array()) check_coefficient(i, given.array().shape(), rhs.shape(), axis, options.periodic);
  }
  return axis;
}

void check_status(const InputView& status, const Dims& shape, int axis) {
  if (status.type() != ElementType::int32) fail("status must be int32, but is ", name_of(status.type()));
  Dims kept = shape;
  kept[axis] = 1;
  if (status.shape() != kept && status.shape() != without_axis(shape, axis)) {
    fail("status has shape ", status.shape(), ", but holds one value a system, so it needs ",
         without_axis(shape, axis), " or ", kept);
  }
}

Views::Views(const TridiagonalMatrix& matrix, ElementType coefficients, const InputView& rhs,
             const InputView& x, const InputView& status) {
  for (int i = 0; i < rhs_at; ++i) {
    const ArrayOrScalar& given = coefficient(matrix, i);
    if (given.is_array()) {
      all_[i] = &given.array();
      continue;
    }
    if (given.is_complex_scalar() && real_type_of(coefficients) == coefficients)
      fail(names[i], " is a complex number, but the plan was made for real coefficients");
    if (facts(coefficients).alignment == 4 ? given.is_rounded_by<float>() : given.is_rounded_by<double>()) {
      fail(names[i], " is an integer that ", name_of(real_type_of(coefficients)),
           " would round; if that will do, convert it to floating point");
    }
    // A real value is the first half of a complex one.
    const std::complex<double> value = given.scalar();
    if (facts(coefficients).alignment == 4) {
      values_[i].narrow = {static_cast<float>(value.real()), static_cast<float>(value.imag())};
    } else {
      values_[i].wide = {value.real(), value.imag()};
    }
    all_[i] = new (&scalars_[i].view) InputView(&values_[i], coefficients, Dims());
  }
  all_[rhs_at] = &rhs;
  all_[x_at] = &x;
  all_[status_at] = &status;
}

Sweep describe_systems(Planner& planner, const Views& views, int axis, bool periodic) {
  const Dims& shape = views[rhs_at].shape();
  const Size n = shape[axis];
  Sweep sweep;
  sweep.chain.axis = axis;
  for (int i = 0; i <= rhs_at; ++i) {
    if (views.is_scalar(i)) planner.pass_by_value(i);
    Operand input = spread(planner.input(i), shape, axis, i == shift_at);
    input.by_value = planner.input(i).by_value;
    input.lead = i == lower_at && !periodic ? 1 : 0;
    const bool lacks_corner = (i == lower_at || i == upper_at) && !periodic;
    sweep.inputs.push_back(
        slice(input, axis, input.shape[axis] == n ? input.lead : 0, lacks_corner ? n - 1 : n));
  }
  sweep.outputs = {planner.output(0), spread(planner.output(1), shape, axis, true)};
  return sweep;
}

}  // namespace bplg::detail::tridiagonal
