#include "systems.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace bplg::test {
namespace {

using Wide = std::complex<long double>;

Numbers uniform(Size n, std::mt19937_64& random, bool complex) {
  std::uniform_real_distribution<double> u(-1, 1);
  Numbers values(n);
  for (auto& value : values) value = {u(random), complex ? u(random) : 0};
  return values;
}

double backward_error(const System& s, const Numbers& x, bool periodic) {
  const Size n = s.rows();
  long double residual = 0;
  long double matrix = 0;
  for (Size i = 0; i < n; ++i) {
    const Wide lower = i > 0 || periodic ? s.lower[i] : 0;
    const Wide upper = i < n - 1 || periodic ? s.upper[i] : 0;
    const Wide diagonal = s.diagonal[i];
    const Wide r = lower * Wide(x[(i + n - 1) % n]) + diagonal * Wide(x[i]) + upper * Wide(x[(i + 1) % n]) -
                   Wide(s.rhs[i]);
    const auto size = [](Wide z) { return std::sqrt(z.real() * z.real() + z.imag() * z.imag()); };
    if (std::isnan(size(r))) return NAN;
    residual = std::max(residual, size(r));
    matrix = std::max(matrix, size(lower) + size(diagonal) + size(upper));
  }
  return residual == 0 ? 0 : static_cast<double>(residual / (matrix * largest(x) + largest(s.rhs)));
}

template <class T>
double pivoting_error(System& s) {
  for (Numbers* part : {&s.lower, &s.diagonal, &s.upper, &s.rhs}) {
    for (auto& entry : *part) entry = static_cast<T>(entry.real());
  }
  struct Line {
    T first, second, third, rhs;
  };
  const auto row = [&](Size i) {
    const auto real = [&](const Numbers& part) { return static_cast<T>(part[i].real()); };
    return Line{real(s.lower), real(s.diagonal), i + 1 < s.rows() ? real(s.upper) : 0, real(s.rhs)};
  };
  std::vector<Line> upper;
  Line held{row(0).second, row(0).third, 0, row(0).rhs};
  for (Size i = 1; i < s.rows(); ++i) {
    Line next = row(i);
    if (std::abs(next.first) > std::abs(held.first)) std::swap(held, next);
    upper.push_back(held);
    const T factor = next.first / held.first;
    held = {next.second - factor * held.second, next.third - factor * held.third, 0,
            next.rhs - factor * held.rhs};
  }
  upper.push_back(held);
  T x1 = 0;
  T x2 = 0;
  Numbers x;
  for (auto line = upper.rbegin(); line != upper.rend(); ++line) {
    x2 = std::exchange(x1, (line->rhs - line->second * x1 - line->third * x2) / line->first);
    if (!std::isfinite(x1)) return INFINITY;
    x.emplace_back(x1);
  }
  return componentwise_error(s, {x.rbegin(), x.rend()}, false, std::numeric_limits<T>::epsilon());
}

// Symmetric, with these eigenvalues: random rotations of a diagonal matrix, each bulge chased to the end.
System with_spectrum(const std::vector<double>& values, std::mt19937_64& random) {
  const auto n = static_cast<Size>(values.size());
  std::vector<long double> d(values.begin(), values.end());
  std::vector<long double> e(n + 1, 0);  // e[i] joins rows i − 1 and i
  for (Size top = n - 2; top >= 0; --top) {
    long double along = uniform(1, random, false)[0].real();
    long double bulge = uniform(1, random, false)[0].real();
    for (Size k = top; k + 1 < n && bulge != 0; ++k) {
      const long double r = std::hypot(along, bulge);
      const long double c = along / r;
      const long double s = bulge / r;
      if (k > top) e[k] = r;
      const long double mixed = 2 * c * s * e[k + 1];
      const long double first = d[k];
      along = e[k + 1] = c * s * (d[k + 1] - first) + (c * c - s * s) * e[k + 1];
      d[k] = c * c * first + mixed + s * s * d[k + 1];
      d[k + 1] = s * s * first - mixed + c * c * d[k + 1];
      bulge = s * e[k + 2];
      e[k + 2] *= c;
    }
  }
  System system;
  for (Size i = 0; i < n; ++i) {
    system.lower.emplace_back(e[i]);
    system.diagonal.emplace_back(d[i]);
    system.upper.emplace_back(e[i + 1]);
  }
  system.rhs = uniform(n, random, false);
  return system;
}

// Upwind differences of −θ u″ + (x − ½) u′.
System dorr_system(Size n, double theta, std::mt19937_64& random) {
  const double h = 1.0 / static_cast<double>(n + 1);
  System system;
  for (Size i = 1; i <= n; ++i) {
    const double drift = (0.5 - static_cast<double>(i) * h) / h;
    system.lower.emplace_back(-theta / (h * h) + std::min(drift, 0.0));
    system.upper.emplace_back(-theta / (h * h) - std::max(drift, 0.0));
    system.diagonal.push_back(-system.lower.back() - system.upper.back());
  }
  system.rhs = uniform(n, random, false);
  return system;
}

}  // namespace

std::vector<Outcome> solve_batch(const std::vector<System>& systems, const Conditions& given,
                                 std::string* explanation) {
  const auto count = static_cast<Size>(systems.size());
  const Size n = systems.front().rows();
  const Dims shape{count, n};
  Layout layout = given.interleaved ? column_major(shape) : Layout{};
  layout.margin = 64;
  const auto stack = [&](Numbers System::*part, ElementType type) {
    Numbers all;
    for (const System& system : systems) all.insert(all.end(), (system.*part).begin(), (system.*part).end());
    return array_of(type, all, shape, given.device, layout);
  };
  const Array inputs[] = {
      stack(&System::lower, given.types.coefficients), stack(&System::diagonal, given.types.coefficients),
      stack(&System::upper, given.types.coefficients), stack(&System::rhs, given.types.unknowns)};
  std::vector<Numbers> held;
  std::vector<std::string> before;
  for (const Array& input : inputs) {
    held.push_back(input.values());
    before.push_back(input.bytes());
  }
  const Array x = given.in_place ? inputs[3] : Array(given.types.unknowns, shape, given.device, layout);
  const Array status(ElementType::int32, {count}, given.device, {{}, 64});

  TridiagonalOptions options;
  options.method = given.method;
  options.periodic = given.periodic;
  options.policy = given.policy;
  const TridiagonalMatrix matrix{inputs[0], inputs[1], inputs[2]};
  const TridiagonalPlan plan = plan_solve_tridiagonal(matrix, inputs[3], x, status, options);
  plan(matrix, inputs[3], x, status, Run{nullptr, {}, given.threads});
  if (explanation != nullptr) *explanation = plan.explain();

  for (int k = 0; k < (given.in_place ? 3 : 4); ++k)
    EXPECT_TRUE(inputs[k].bytes() == before[k]) << "input " << k;
  EXPECT_TRUE(x.halo_is_intact());
  EXPECT_TRUE(status.halo_is_intact());
  const Numbers solutions = x.values();
  const Numbers codes = status.values();
  std::vector<Outcome> outcomes;
  for (Size p = 0; p < count; ++p) {
    const auto line = [&](const Numbers& all) {
      return Numbers(all.begin() + p * n, all.begin() + (p + 1) * n);
    };
    const System rounded{"", line(held[0]), line(held[1]), line(held[2]), line(held[3])};
    outcomes.push_back(
        {static_cast<int>(codes[p].real()), line(solutions),
         backward_error(rounded, line(solutions), given.periodic) / given.types.epsilon(),
         componentwise_error(rounded, line(solutions), given.periodic, given.types.epsilon())});
  }
  return outcomes;
}

double componentwise_error(const System& s, const Numbers& x, bool periodic, double epsilon) {
  const Size n = s.rows();
  const long double least = (epsilon > 1e-10 ? 0x1p-126 : 0x1p-1022) / epsilon;
  const auto size = [](Wide z) { return z.imag() == 0 ? std::abs(z.real()) : std::abs(z); };
  long double worst = 0;
  for (Size i = 0; i < n; ++i) {
    const Wide row[] = {i > 0 || periodic ? s.lower[i] : 0, s.diagonal[i],
                        i < n - 1 || periodic ? s.upper[i] : 0};
    Wide residual = s.rhs[i];
    long double terms = size(residual);
    for (int k = 0; k < 3; ++k) {
      const Wide unknown = x[(i + n + k - 1) % n];
      residual -= row[k] * unknown;
      terms += size(row[k]) * std::max(size(unknown), least);
    }
    if (std::isnan(size(residual))) return NAN;
    if (residual != Wide{}) worst = std::max(worst, size(residual) / terms);
  }
  return static_cast<double>(worst / epsilon);
}

double error_of_partial_pivoting(System system, ElementType type) {
  return type == ElementType::float32 ? pivoting_error<float>(system) : pivoting_error<double>(system);
}

System rescaled(System system, int span, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto scale = [&] { return std::ldexp(1.0, static_cast<int>(random() % (2 * span + 1)) - span); };
  const Size n = system.rows();
  for (Size i = 0; i < n; ++i) {
    const double row = scale();
    for (Numbers* part : {&system.lower, &system.diagonal, &system.upper, &system.rhs}) (*part)[i] *= row;
    const double column = scale();
    system.upper[(i + n - 1) % n] *= column;
    system.diagonal[i] *= column;
    system.lower[(i + 1) % n] *= column;
  }
  system.name += ", rescaled";
  return system;
}

System random_system(Size n, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  return {"random", uniform(n, random, true), uniform(n, random, true), uniform(n, random, true),
          uniform(n, random, true)};
}

System dominant_system(Size n, std::uint64_t seed) {
  System system = random_system(n, seed);
  system.name = "dominant";
  for (auto& entry : system.diagonal) entry += 5;
  return system;
}

System constant_system(Size n, double lower, double diagonal, double upper, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  return {detail::text('(', lower, ", ", diagonal, ", ", upper, ')'), Numbers(n, lower), Numbers(n, diagonal),
          Numbers(n, upper), uniform(n, random, false)};
}

System neumann_system(Size n, bool periodic, bool consistent, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<double> conductance(n);  // between rows i − 1 and i
  std::vector<double> x(n);
  for (double& c : conductance) c = static_cast<double>(1 + random() % 9);
  for (double& value : x) value = static_cast<double>(random() % 9) - 4;
  if (!periodic) conductance[0] = 0;
  System system{consistent ? "consistent Neumann" : "Neumann", {}, {}, {}, uniform(n, random, false)};
  for (Size i = 0; i < n; ++i) {
    const double left = conductance[i];
    const double right = conductance[(i + 1) % n];
    system.lower.emplace_back(-left);
    system.diagonal.emplace_back(left + right);
    system.upper.emplace_back(-right);
    if (consistent) system.rhs[i] = left * (x[i] - x[(i + n - 1) % n]) + right * (x[i] - x[(i + 1) % n]);
  }
  return system;
}

std::vector<System> hard_systems(Size n, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<System> all;
  const auto add_random = [&](const char* name, std::optional<double> diagonal = {}) -> System& {
    return all.emplace_back(System{name, uniform(n, random, false),
                                   diagonal ? Numbers(n, *diagonal) : uniform(n, random, false),
                                   uniform(n, random, false), uniform(n, random, false)});
  };
  add_random("diagonal 64", 64);
  add_random("diagonal 1e8", 1e8);
  all.push_back(constant_system(n, -1, 4, -1, seed));
  all.push_back(constant_system(n, -1, 4, 1, seed));
  all.push_back(constant_system(n, 1, 1e8, 1, seed));

  add_random("random");
  add_random("one lower entry times 1e-50").lower[n / 2] *= 1e-50;
  System& sparse = add_random("half of the off-diagonal entries zero");
  for (Numbers* side : {&sparse.lower, &sparse.upper}) {
    for (auto& entry : *side) entry *= static_cast<double>(random() % 2);
  }
  add_random("diagonal 1e-8", 1e-8);
  add_random("diagonal 0", 0);
  all.push_back(constant_system(n, 1, 1e-8, 1, seed));
  for (auto& entry : add_random("the lower diagonal times 1e-50").lower) entry *= 1e-50;
  all.push_back(dorr_system(n, 1e-4, random));
  all.back().name = "Dorr";

  // Chasing bulges takes n² steps.
  const char* const spreads[] = {"one large", "one small", "geometric", "arithmetic"};
  for (int spread = 0; spread < 4 && n <= 1024; ++spread) {
    std::vector<double> values;
    for (Size i = 0; i < n; ++i) {
      const double t = static_cast<double>(i) / static_cast<double>(n - 1);
      const double sizes[] = {i == 0 ? 1 : 1e-15, i == n - 1 ? 1e-15 : 1, std::pow(1e-15, t),
                              1 - t + t * 1e-15};
      values.push_back(random() % 2 == 0 ? sizes[spread] : -sizes[spread]);
    }
    std::shuffle(values.begin(), values.end(), random);
    all.push_back(with_spectrum(values, random));
    all.back().name = std::string("condition 1e15, ") + spreads[spread];
  }
  return all;
}

double largest(const Numbers& x) {
  double most = 0;
  for (const auto& value : x) {
    if (std::isnan(value.real()) || std::isnan(value.imag())) return NAN;
    most = std::max(most, std::abs(value));
  }
  return most;
}

double distance(const Numbers& a, const Numbers& b) {
  Numbers difference = a;
  for (std::size_t i = 0; i < a.size(); ++i) difference[i] -= b.at(i);
  return largest(difference);
}

}  // namespace bplg::test
