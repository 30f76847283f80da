// Systems to test with, one way to solve a batch of them on any path, and the oracles.
#pragma once

#include <bplg/algorithms/tridiagonal.hpp>

#include <random>

#include "tests/support/arrays.hpp"
#include "tests/support/environment.hpp"

namespace bplg::test {

using Numbers = std::vector<std::complex<double>>;

// All four have n elements.
struct System {
  std::string name;
  Numbers lower, diagonal, upper, rhs;

  Size rows() const { return static_cast<Size>(rhs.size()); }
};

// The types of the coefficients and of the unknowns.
struct Types {
  ElementType coefficients, unknowns;

  Types(ElementType both) : coefficients(both), unknowns(both) {}
  Types(ElementType real, ElementType complex) : coefficients(real), unknowns(complex) {}

  double epsilon() const { return real_type(unknowns) == ElementType::float32 ? 0x1p-23 : 0x1p-52; }
};

struct Conditions {
  Device device;
  Types types = ElementType::float64;
  TridiagonalMethod method = TridiagonalMethod::automatic;
  bool periodic = false;
  bool interleaved = false;
  bool in_place = false;
  std::optional<Policy> policy = {};
  int threads = 1;
};

struct Outcome {
  int status;
  Numbers x;
  double backward_error;  // ‖Ax − b‖ / (‖A‖‖x‖ + ‖b‖) in units of ε, for the system as its types hold it
  double componentwise_error;  // ω, likewise
};

// The systems have one length. It also checks that no input and no halo has changed.
std::vector<Outcome> solve_batch(const std::vector<System>& systems, const Conditions& given,
                                 std::string* explanation = nullptr);

// ω, in units of ε.
double componentwise_error(const System& s, const Numbers& x, bool periodic, double epsilon);

// The ω of LAPACK's algorithm, elimination with partial pivoting in the precision of `type`, in units of ε.
// Infinite if it meets a zero pivot or gives an x that is not finite. For real systems without corners.
double error_of_partial_pivoting(System system, ElementType type);

// With its rows and columns scaled by random powers of two, up to 2^±span.
System rescaled(System system, int span, std::uint64_t seed);

// Every entry has a real and an imaginary part, which a real type drops.
System random_system(Size n, std::uint64_t seed);
System dominant_system(Size n, std::uint64_t seed);
System constant_system(Size n, double lower, double diagonal, double upper, std::uint64_t seed);

// With whole conductances from 1 to 9. A consistent one has the whole numbers −4 to 4 for a solution.
System neumann_system(Size n, bool periodic, bool consistent, std::uint64_t seed);

// Real matrices after the table in Klein and Strzodka (2021). The first `dominant_members` are dominant.
inline constexpr std::size_t dominant_members = 5;
std::vector<System> hard_systems(Size n, std::uint64_t seed);

double largest(const Numbers& x);  // NaN if any is
double distance(const Numbers& a, const Numbers& b);

}  // namespace bplg::test
