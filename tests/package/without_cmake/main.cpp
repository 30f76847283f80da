// A user's program, for a compiler that has only pkg-config's flags. It fails on a wrong answer.
#include <bplg/algorithms/fft.hpp>

#include <complex>
#include <vector>

int main() {
  using Points = std::vector<std::complex<float>>;
  const Points x{1, 2, 3, 4};
  Points y(x.size());
  bplg::fft(bplg::view(x), bplg::view(y));
  return y == Points{10, {-2, 2}, -2, {-2, -2}} ? 0 : 1;
}
