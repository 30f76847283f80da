#include "bench/cpu/loops.hpp"

#include <bplg/cpu/simd/isa.hpp>

#include <algorithm>

namespace bplg::bench {
namespace {

using detail::cpu::chosen_isa;
using detail::cpu::compiled_for;

struct Modes {
  template <int Bytes>
  static BPLG_FN void run(double* x, Size rows, Size modes, const double* shifts, double scale) {
    constexpr Size most = 256;
    std::vector<double> ratios(rows * most);
    for (Size first = 0; first < modes; first += most) {
      const Size count = std::min(most, modes - first);
      const double* __restrict const shift = shifts + first;
      for (Size j = 0; j < count; ++j) x[first + j] *= scale * (ratios[j] = 1 / (shift[j] - 3));
      for (Size i = 1; i < rows; ++i) {
        double* __restrict const row = x + i * modes + first;
        double* __restrict const ratio = &ratios[i * most];
        const double diagonal = i + 1 < rows ? -2 : -3;
        for (Size j = 0; j < count; ++j) {
          ratio[j] = 1 / (shift[j] + diagonal - ratio[j - most]);
          row[j] = (scale * row[j] - row[j - modes]) * ratio[j];
        }
      }
      for (Size i = rows - 2; i >= 0; --i) {
        double* const row = x + i * modes + first;
        for (Size j = 0; j < count; ++j) row[j] -= ratios[i * most + j] * row[j + modes];
      }
    }
  }
};

}  // namespace

struct PrefactoredLoop::Kernel {
  static BPLG_FN void solve(const PrefactoredLoop& loop, const double* rhs, double* x, Size inner,
                            double* weights) {
    const auto n = static_cast<Size>(loop.inverse_.size());
    for (Size j = 0; j < inner; ++j) x[j] = rhs[j] * loop.inverse_[0];
    for (Size i = 1; i < n; ++i) {
      const double inverse = loop.inverse_[i], ratio = loop.ratio_[i];
      for (Size j = i * inner; j < (i + 1) * inner; ++j) x[j] = rhs[j] * inverse - ratio * x[j - inner];
    }
    for (Size i = n - 2; i >= 0; --i) {
      const double ratio = loop.ratio_[i];
      for (Size j = i * inner; j < (i + 1) * inner; ++j) x[j] -= ratio * x[j + inner];
    }
    if (loop.spike_.empty()) return;
    for (Size j = 0; j < inner; ++j)
      weights[j] = loop.first_weight_ * x[j] + loop.last_weight_ * x[(n - 1) * inner + j];
    for (Size i = 0; i < n; ++i) {
      const double spike = loop.spike_[i];
      for (Size j = 0; j < inner; ++j) x[i * inner + j] -= spike * weights[j];
    }
  }

  // A user would write the loop for one case, so the compiler is told which this is.
  template <int Bytes>
  static BPLG_FN void run(const PrefactoredLoop* loop, const double* rhs, double* x, Size outer, Size inner) {
    std::vector<double> weights(inner);
    const Size plane = static_cast<Size>(loop->inverse_.size()) * inner;
    for (Size first = 0; first < outer * plane; first += plane) {
      if (inner == 1) {
        solve(*loop, rhs + first, x + first, 1, weights.data());
      } else if (rhs == x) {
        solve(*loop, x + first, x + first, inner, weights.data());
      } else {
        solve(*loop, rhs + first, x + first, inner, weights.data());
      }
    }
  }
};

// With corners, A is the matrix that is factored plus u vᵀ, where u = (−diagonal, 0, …, side) and
// v = (1, 0, …, −side / diagonal).
PrefactoredLoop::PrefactoredLoop(double side, double diagonal, Size rows, bool periodic) {
  std::vector<double> pivots(rows, diagonal);
  if (periodic) {
    pivots.front() += diagonal;
    pivots.back() += side * side / diagonal;
  }
  for (const double pivot : pivots) {
    inverse_.push_back(1 / (pivot - (ratio_.empty() ? 0 : side * ratio_.back())));
    ratio_.push_back(side * inverse_.back());
  }
  if (!periodic) return;
  std::vector<double> spike(rows);
  spike.front() = -diagonal;
  spike.back() = side;
  (*this)(spike.data(), spike.data(), 1, 1);
  first_weight_ = 1 / (1 + spike.front() - side / diagonal * spike.back());
  last_weight_ = -side / diagonal * first_weight_;
  spike_ = spike;
}

void PrefactoredLoop::operator()(const double* rhs, double* x, Size outer, Size inner) const {
  compiled_for<Kernel, const PrefactoredLoop*, const double*, double*, Size, Size>(chosen_isa())(
      this, rhs, x, outer, inner);
}

void solve_modes(double* x, Size rows, Size modes, const double* shifts, double scale) {
  compiled_for<Modes, double*, Size, Size, const double*, double>(chosen_isa())(x, rows, modes, shifts,
                                                                                scale);
}

}  // namespace bplg::bench
