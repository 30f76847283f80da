#include <bplg/algorithms/scan/steps.hpp>

namespace bplg {
namespace {

// In the order of Operation.
constexpr const char* operation_names[] = {"sum", "prod", "min", "max"};

}  // namespace

const char* name_of(Operation op) {
  const auto index = static_cast<std::size_t>(op);
  if (index >= std::size(operation_names)) detail::fail(static_cast<int>(op), " is not an Operation");
  return operation_names[index];
}

Operation operation(std::string_view name) {
  const auto* const found = std::find(std::begin(operation_names), std::end(operation_names), name);
  if (found == std::end(operation_names))
    detail::fail("the operation \"", name, "\" is unknown; use sum, prod, min or max");
  return static_cast<Operation>(found - std::begin(operation_names));
}

namespace detail {

ElementType working_type(const char* function, Operation op, ElementType elements) {
  const char* const name = name_of(op);
  if (op == Operation::sum || op == Operation::prod)
    return holds_integers(elements) ? unsigned_like(elements) : elements;
  if (holds_complex(elements))
    fail(function, " cannot take the ", name, " of ", name_of(elements),
         ", since complex numbers have no order");
  return elements;
}

Operand filled(Planner& planner, ElementType type, const Dims& shape, double value) {
  const auto constant = [&](auto zero) {
    using T = decltype(zero);
    const T element = as<T>(value);
    return planner.constant(InputView(&element, element_type_of<T>, Dims()));
  };
  return broadcast(for_summable(type, constant), shape);
}

}  // namespace detail
}  // namespace bplg
