// A Tree on two inputs: a first-order recurrence, which looks sequential, in parallel.
#include <bplg/algorithms/butterfly.hpp>

#include "operators/leaky_sum.hpp"
#include "tutorial.hpp"

int main(int argc, char** argv) {
  constexpr bplg::Size rows = 8;
  constexpr bplg::Size n = 1000;
  const std::vector<float> x = noise(rows * n);
  std::vector<float> keep(n, 0.9F);
  keep[n / 2] = 0;  // forget everything half way
  std::vector<float> y(x.size());

  // Zipped inputs broadcast, so one row of `keep` serves every row of x.
  bplg::butterfly(LeakySum{}, bplg::zip(bplg::view(keep), bplg::view(x, {rows, n})), bplg::view(y, {rows, n}),
                  options_from(argc, argv));

  std::vector<double> expected(x.begin(), x.end());
  for (bplg::Size i = 0; i < rows * n; ++i) {
    if (i % n > 0) expected[i] += keep[i % n] * expected[i - 1];
  }
  return verdict(y, expected);
}
