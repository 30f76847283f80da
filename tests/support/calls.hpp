// Shorthands for tests that make one call on each device, or under each instruction set.
#pragma once

#include <bplg/algorithms/reference/compare.hpp>
#include <bplg/cpu/simd/isa.hpp>
#include <bplg/plan/options.hpp>
#include <bplg/runtime/caches.hpp>

#include "arrays.hpp"
#include "environment.hpp"
#include "errors.hpp"

namespace bplg::test {

class OnEachDevice : public testing::TestWithParam<Device> {};

#define BPLG_ON_EACH_DEVICE(suite)        \
  using suite = bplg::test::OnEachDevice; \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(bplg::test::devices()), bplg::test::device_label)

inline Options along(std::vector<int> axes) {
  Options options;
  options.axes = std::move(axes);
  return options;
}

inline Options with(const Policy& policy) {
  Options options;
  options.policy = policy;
  return options;
}

// Whether no element differs. Unlike a norm, this is exact for 64-bit integers too.
inline testing::AssertionResult is_equal(const Array& actual, const Array& expected) {
  const Comparison comparison = compare(actual.host(), expected.host());
  if (comparison.largest_error == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "shape " << actual.shape() << ": " << comparison;
}

template <class Body>
void for_each_isa(const Body& body) {
  using detail::cpu::Isa;
  for (const Isa isa : {Isa::baseline, Isa::avx2, Isa::avx512}) {
    if (!detail::cpu::is_supported(isa)) continue;
    SCOPED_TRACE(name_of(isa));
    const ScopedVariable chosen("BPLG_ISA", name_of(isa));
    clear_caches();
    body();
  }
  clear_caches();
}

}  // namespace bplg::test
