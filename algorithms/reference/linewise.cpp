// The references of wht, ntt and sort.
#include <bplg/algorithms/reference/ntt.hpp>
#include <bplg/algorithms/reference/sort.hpp>
#include <bplg/algorithms/reference/wht.hpp>
#include <bplg/algorithms/reference/wide.hpp>

#include <cmath>

namespace bplg::reference {
namespace {

using detail::fail;
using detail::Wide;
using detail::WideArray;
using detail::WideLine;
using Big = __uint128_t;

// Every line along each axis, first padded or truncated to the output's length if `resizes`.
WideArray along_axes(const char* function, const Input& in, const Output& out, const Options& options,
                     bool resizes, const std::function<WideLine(const WideLine&)>& transform) {
  const std::vector<int> axes = detail::resolve_axes(options, in.rank());
  WideArray array(in);
  if (resizes && in.rank() == out.rank()) {
    for (const int axis : axes) {
      if (out.shape()[axis] == 0)
        fail(function, " needs a length of at least 1, but that of axis ", axis, " is 0");
      array.resize(axis, out.shape()[axis]);
    }
  }
  if (array.shape() != out.shape())
    fail(function, " needs an output of shape ", array.shape(), ", but got ", out.shape());
  for (const int axis : axes) array.map_lines(axis, out.shape()[axis], transform);
  return array;
}

// Sylvester's recursion.
WideLine sylvester(const WideLine& x) {
  if (x.size() == 1) return x;
  if (x.size() % 2 != 0) fail("wht needs a power of two for a length, or 12, 20 or 28 times one");
  const Size half = x.size() / 2;
  WideLine y(x.size());
  y.head(half) = sylvester(x.head(half) + x.tail(half));
  y.tail(half) = sylvester(x.head(half) - x.tail(half));
  return y;
}

// An entry of the matrix of Paley's second construction. Element a of the field of q is a % p + (a / p) √−1,
// modulo the prime p.
int paley_entry(int order, int row, int column) {
  const int q = order / 2 - 1, p = q == 9 ? 3 : q;
  const int a = row / 2 - 1, b = column / 2 - 1;
  if (a == b) return row % 2 + column % 2 == 0 ? 1 : -1;
  bool square = a < 0 || b < 0;
  for (int root = 1; root < q; ++root) {
    const int re = root % p, im = root / p;
    square = square || ((a - b - re * re + im * im) % p == 0 && (a / p - b / p - 2 * re * im) % p == 0);
  }
  return square == (row % 2 + column % 2 < 2) ? 1 : -1;
}

WideLine hadamard(const WideLine& x) {
  for (const int order : {12, 20, 28}) {
    if (x.size() % order != 0) continue;
    const Size part = x.size() / order;
    WideLine y = WideLine::Zero(x.size());
    for (int column = 0; column < order; ++column) {
      const WideLine each = sylvester(x.segment(column * part, part));
      for (int row = 0; row < order; ++row)
        y.segment(row * part, part) += each * static_cast<long double>(paley_entry(order, row, column));
    }
    return y;
  }
  return sylvester(x);
}

Big power(Big base, Big exponent, Big p) {
  if (exponent == 0) return 1;
  const Big half = power(base, exponent / 2, p);
  return half * half % p * (exponent % 2 != 0 ? base % p : 1) % p;
}

// By the defining sum where the length is odd, and from the even and the odd elements elsewhere.
std::vector<Big> modular_dft(const std::vector<Big>& x, Big root, Big p) {
  const std::size_t n = x.size();
  std::vector<Big> parts[2];
  if (n % 2 == 0) {
    for (std::size_t j = 0; j < n; ++j) parts[j % 2].push_back(x[j]);
    for (std::vector<Big>& part : parts) part = modular_dft(part, root * root % p, p);
  }
  std::vector<Big> y(n);
  Big w = 1;
  for (std::size_t k = 0; k < n; ++k, w = w * root % p) {
    if (n % 2 == 0) {
      y[k] = (parts[0][k % (n / 2)] + w * parts[1][k % (n / 2)]) % p;
    } else {
      for (std::size_t j = n; j-- > 0;) y[k] = (y[k] * w + x[j]) % p;
    }
  }
  return y;
}

void modular(const char* function, bool inverse, const Input& in, const Output& out,
             const NttOptions& options) {
  const std::uint64_t least = primitive_root(options.modulus);
  const Big p = options.modulus;
  along_axes(function, in, out, options, true, [&](const WideLine& line) {
    const Big n = line.size();
    if ((p - 1) % n != 0) fail(function, " needs a length that divides the modulus less 1");
    const Big root = power(options.generator.value_or(least), (p - 1) / n, p);
    const Big scale = inverse ? power(n, p - 2, p) : 1;
    std::vector<Big> x;
    for (const Wide& value : line)
      x.push_back((static_cast<__int128_t>(value.real()) % static_cast<__int128_t>(p) + p) % p);
    x = modular_dft(x, inverse ? power(root, n - 1, p) : root, p);
    WideLine y(line.size());
    for (Size k = 0; k < y.size(); ++k) y[k] = static_cast<long double>(x[k] * scale % p);
    return y;
  }).write_to(out);
}

bool sorts_before(const Wide& a, const Wide& b) {
  if (std::isnan(a.real()) || std::isnan(b.real())) return !std::isnan(a.real());
  return a.real() == b.real() ? std::signbit(a.real()) && !std::signbit(b.real()) : a.real() < b.real();
}

}  // namespace

void wht(const Input& in, const Output& out, const WhtOptions& options) {
  WideArray array = along_axes("wht", in, out, options, true, hadamard);
  array.values() *= Wide(options.scale);
  array.write_to(out);
}

void ntt(const Input& in, const Output& out, const NttOptions& options) {
  modular("ntt", false, in, out, options);
}

void intt(const Input& in, const Output& out, const NttOptions& options) {
  modular("intt", true, in, out, options);
}

void sort(const Input& in, const Output& out, const Options& options) {
  if (detail::holds_complex(in.type()))
    fail("sort needs real or integer elements, but got ", name_of(in.type()));
  detail::resolve_axis(options, in.rank(), "sort");
  along_axes("sort", in, out, options, false, [](WideLine line) {
    std::stable_sort(line.data(), line.data() + line.size(), sorts_before);
    return line;
  }).write_to(out);
}

}  // namespace bplg::reference
