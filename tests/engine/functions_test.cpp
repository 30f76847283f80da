#include "functions.hpp"

#include <bplg/algorithms/butterfly.hpp>

#include "../cpu/sets.hpp"
#include "../support/calls.hpp"

namespace bplg::test {
namespace {

template <class T>
void expect_cmath_on(Device device) {
  const std::vector<Tuple<T, T>> arguments = hard_arguments<T>();
  const auto n = static_cast<Size>(arguments.size());
  const Array in(view(&arguments[0].first, {2, n}, {1, 2}), element_type_of<T>, device);
  const Array out(in.type(), {5, n}, device);
  const auto row = [&](const Array& array, int i) { return view(array.as<T>().data() + i * n, {n}, device); };
  const auto from = zip(row(in, 0), row(in, 1));
  const auto to = zip(row(out, 0), row(out, 1), row(out, 2), row(out, 3), row(out, 4));
  plan_butterfly(user::Functions{}, from, to)(from, to);

  const Array results = out.host();
  const T* y = results.as<T>().data();
  for (Size i = 0; i < n; ++i, ++y)
    expect_cmath(arguments[i], bplg::tuple(y[0], y[n], y[2 * n], y[3 * n], y[4 * n]));
}

TEST(Functions, AgreeWithCmathOnScalars) {
  for (const auto& x : hard_arguments<float>())
    expect_cmath(x, user::Functions{}(element<0>(x), element<1>(x)));
  for (const auto& x : hard_arguments<double>())
    expect_cmath(x, user::Functions{}(element<0>(x), element<1>(x)));
}

TEST(Functions, AgreeWithCmathOnPacks) {
  for_each_set(false, [](auto /*isa*/) {
    expect_cmath_on<float>(Device::cpu());
    expect_cmath_on<double>(Device::cpu());
  });
}

TEST(Functions, AgreeWithCmathOnAGpu) {
  if (gpus().empty()) GTEST_SKIP() << "there is neither a GPU nor the simulator";
  for (const Device gpu : gpus()) {
    expect_cmath_on<float>(gpu);
    expect_cmath_on<double>(gpu);
  }
}

}  // namespace
}  // namespace bplg::test
