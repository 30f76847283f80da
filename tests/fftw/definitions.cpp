#include "tests/fftw/definitions.hpp"

#include <cmath>

namespace bplg::test {
namespace {

using Value = std::complex<long double>;
constexpr long double pi = 3.14159265358979323846264338327950288L;

// The weight of input j in output k.
long double r2r_weight(fftw_r2r_kind kind, long double n, long double j, long double k) {
  const long double turn = 2 * pi * j * k / n;
  switch (kind) {
    case FFTW_R2HC:
      return 2 * k <= n ? std::cos(turn) : std::sin(turn);
    case FFTW_HC2R:
      return j == 0 || 2 * j == n ? std::cos(turn) : 2 * (2 * j < n ? std::cos(turn) : std::sin(turn));
    case FFTW_DHT:
      return std::cos(turn) + std::sin(turn);
    case FFTW_REDFT00:
      return (j == 0 || j == n - 1 ? 1 : 2) * std::cos(pi * j * k / (n - 1));
    case FFTW_REDFT10:
      return 2 * std::cos(pi * (j + 0.5L) * k / n);
    case FFTW_REDFT01:
      return (j == 0 ? 1 : 2) * std::cos(pi * j * (k + 0.5L) / n);
    case FFTW_REDFT11:
      return 2 * std::cos(pi * (j + 0.5L) * (k + 0.5L) / n);
    case FFTW_RODFT00:
      return 2 * std::sin(pi * (j + 1) * (k + 1) / (n + 1));
    case FFTW_RODFT10:
      return 2 * std::sin(pi * (j + 0.5L) * (k + 1) / n);
    case FFTW_RODFT01:
      return (j == n - 1 ? 1 : 2) * std::sin(pi * (j + 1) * (k + 0.5L) / n);
    case FFTW_RODFT11:
      break;
  }
  return 2 * std::sin(pi * (j + 0.5L) * (k + 0.5L) / n);
}

Value weight(const FftwProblem& problem, std::size_t d, long j, long k) {
  const long n = problem.dims[d].n;
  if (problem.family == FftwFamily::r2r) return r2r_weight(problem.kinds[d], n, j, k);
  const bool from_half = problem.family == FftwFamily::c2r;
  // The real part of a bin's term, taken twice, is that of the bin and its missing image.
  const bool has_image = from_half && d + 1 == problem.dims.size() && j != 0 && 2 * j != n;
  return std::polar(has_image ? 2.0L : 1.0L, (from_half ? 1 : problem.sign) * 2 * pi * (j * k % n) / n);
}

struct Element {
  std::vector<long> index;
  long offset = 0;
};

std::vector<Element> elements_of(std::vector<fftw_iodim> dims, bool output, bool halved) {
  if (halved && !dims.empty()) dims.back().n = dims.back().n / 2 + 1;
  std::vector<Element> all(1);
  for (const fftw_iodim& dim : dims) {
    std::vector<Element> longer;
    for (const Element& each : all) {
      for (long i = 0; i < dim.n; ++i) {
        longer.push_back({each.index, each.offset + i * (output ? dim.os : dim.is)});
        longer.back().index.push_back(i);
      }
    }
    all = std::move(longer);
  }
  return all;
}

}  // namespace

testing::AssertionResult is_solved(const FftwProblem& problem, Place in, Place out,
                                   const std::vector<double>& before, const std::vector<double>& after,
                                   double tolerance) {
  const std::vector<Element> inputs = elements_of(problem.dims, false, problem.family == FftwFamily::c2r);
  const std::vector<Element> outputs = elements_of(problem.dims, true, problem.family == FftwFamily::r2c);
  const std::vector<Element> from = elements_of(problem.loops, false, false);
  const std::vector<Element> to = elements_of(problem.loops, true, false);
  std::vector<std::vector<Value>> matrices(problem.dims.size());
  for (std::size_t d = 0; d < matrices.size(); ++d) {
    const long n = problem.dims[d].n;
    for (long i = 0; i < n * n; ++i) matrices[d].push_back(weight(problem, d, i / n, i % n));
  }

  std::vector<double> rest = after;
  long double error = 0;
  long double size = 0;
  const auto compare = [&](long at, long double expected) {
    error += (after.at(at) - expected) * (after.at(at) - expected);
    size += expected * expected;
    rest[at] = before[at];
  };
  for (std::size_t loop = 0; loop < from.size(); ++loop) {
    for (const Element& k : outputs) {
      Value sum = 0;
      for (const Element& j : inputs) {
        const long at = (from[loop].offset + j.offset) * in.unit;
        Value term(before.at(in.re + at), in.im < 0 ? 0 : before.at(in.im + at));
        for (std::size_t d = 0; d < matrices.size(); ++d)
          term *= matrices[d][j.index[d] * problem.dims[d].n + k.index[d]];
        sum += term;
      }
      const long at = (to[loop].offset + k.offset) * out.unit;
      compare(out.re + at, sum.real());
      if (out.im >= 0) compare(out.im + at, sum.imag());
    }
  }
  if (!(error <= tolerance * tolerance * size))
    return testing::AssertionFailure() << "the relative error is " << std::sqrt(error / size);
  if (rest != before) return testing::AssertionFailure() << "memory outside the output has changed";
  return testing::AssertionSuccess();
}

}  // namespace bplg::test
