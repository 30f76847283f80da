#include "tests/counts/cost.hpp"

#include <iostream>

namespace bplg::test {

bool exchanges_in_halves(const Plan& plan) {
  return plan.explain().find("exchanged in halves") != std::string::npos;
}

Cost cost_of(const Transform& transform, ElementType precision, const Dims& shape) {
  const Array in =
      random_array(transform.input_type(precision), transform.input_shape(shape), 1, Device::cuda());
  const Array out(transform.output_type(precision), transform.output_shape(shape), Device::cuda());
  const Plan plan = transform.plan(in, out);
  const Counts counts = count_launches({in, out}, [&] { plan(in, out); });
  Cost cost{
      counts, detail::text(transform, ' ', name_of(precision), ' ', shape),
      static_cast<double>(counts.thread_instructions) / static_cast<double>(detail::checked_count(shape)),
      exchanges_in_halves(plan)};
  std::cout << cost.name << ": " << counts << ", instructions a point "
            << std::lround(cost.instructions_a_point) << std::endl;

  // A kernel that skipped its work would count well.
  Transform on_cpu = transform;
  on_cpu.device = Device::cpu();
  EXPECT_TRUE(is_close(out, on_cpu.result(in.host(), shape), 2 * tolerance(precision))) << cost.name;
  EXPECT_EQ(static_cast<int>(plan.passes().size()), cost.launches) << cost.name;
  return cost;
}

void expect_resident(const Cost& cost) {
  EXPECT_GE(cost.resident_warps, 16) << cost.name;
  EXPECT_EQ(cost.local_bytes, 0) << cost.name;
}

void expect_one_clean_launch(const Cost& cost, double traffic) {
  EXPECT_EQ(cost.launches, 1) << cost.name;
  EXPECT_LE(cost.traffic, traffic) << cost.name;
  expect_resident(cost);
}

}  // namespace bplg::test
