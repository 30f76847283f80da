// Frozen at release 0.1. The checks of a program that uses all of docs/api.md, as a user's would.
#pragma once

#include <complex>
#include <iostream>
#include <vector>

#define CHECK(...) frozen::check(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)

namespace frozen {

using Z = std::complex<double>;
using Reals = std::vector<double>;
using Zs = std::vector<Z>;

inline int failures = 0;

inline void check(bool holds, const char* what, const char* file, int line) {
  if (holds) return;
  std::cerr << file << ':' << line << ": " << what << '\n';
  ++failures;
}

// It then spoils the array, so that the next call has to write it again.
template <class T>
bool holds(std::vector<T>& actual, const Zs& expected) {
  bool close = actual.size() == expected.size();
  for (std::size_t i = 0; close && i < actual.size(); ++i)
    close = std::abs(Z(actual[i]) - expected[i]) < 1e-5;
  actual.assign(actual.size(), T(99));
  return close;
}

template <class Error, class Call>
bool throws(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return *error.what() != '\0';
  }
  return false;
}

void operators_and_references();
void tuning(const char* stored_file);

}  // namespace frozen
