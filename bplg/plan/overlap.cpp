#include <bplg/plan/overlap.hpp>

#include <cstdlib>
#include <map>
#include <numeric>

namespace bplg::detail {
namespace {

// Whether Σ stride_i · x_i falls in [low, high] for some 0 ≤ x_i ≤ most_i. Strides are tried from the
// largest, which for regular layouts leaves one or two choices at each.
class Search {
 public:
  explicit Search(const std::map<Size, Size>& most_by_stride) {
    Size reach = 0;
    Size divisor = 0;
    for (const auto& [stride, most] : most_by_stride) {
      divisor = std::gcd(divisor, stride);
      terms_.push_back({stride, most, reach, divisor});
      reach += stride * most;
    }
  }

  bool hits(Size low, Size high) { return hits(static_cast<int>(terms_.size()) - 1, low, high); }

 private:
  struct Term {
    Size stride, most;
    Size smaller_reach;  // of the terms before it
    Size divisor;        // of its stride and theirs
  };

  bool hits(int last, Size low, Size high) {
    if (high < 0) return false;
    if (low <= 0) return true;
    if (last < 0) return false;
    const Term& term = terms_[last];
    if (high / term.divisor * term.divisor < low) return false;
    const Size least = std::max<Size>(0, (low - term.smaller_reach + term.stride - 1) / term.stride);
    for (Size x = std::min(term.most, high / term.stride); x >= least; --x) {
      if (--budget_ < 0 || hits(last - 1, low - x * term.stride, high - x * term.stride)) return true;
    }
    return false;
  }

  std::vector<Term> terms_;
  int budget_ = 1 << 22;
};

}  // namespace

bool may_overlap(const InputView& a, const InputView& b) {
  if (a.size() == 0 || b.size() == 0 || is_on_host(a) != is_on_host(b)) return false;
  // Walk up from a's lowest element and down from b's highest: do the two walks meet?
  std::map<Size, Size> most_by_stride;
  for (const InputView* view : {&a, &b}) {
    for (int axis = 0; axis < view->rank(); ++axis) {
      if (view->shape()[axis] == 1 || view->strides()[axis] == 0) continue;
      most_by_stride[std::abs(view->strides()[axis]) * size_of(view->type())] += view->shape()[axis] - 1;
    }
  }
  const Size gap = reinterpret_cast<std::intptr_t>(b.data()) - reinterpret_cast<std::intptr_t>(a.data()) +
                   reach_of(b.shape(), b.strides()).highest * size_of(b.type()) -
                   reach_of(a.shape(), a.strides()).lowest * size_of(a.type());
  return Search(most_by_stride).hits(gap - size_of(a.type()) + 1, gap + size_of(b.type()) - 1);
}

bool may_overlap_itself(const InputView& view) {
  if (view.size() == 0) return false;
  // No allocation: an in-place run comes here.
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.shape()[axis] == 1) continue;
    const Size stride = std::abs(view.strides()[axis]);
    Size reach = 0;
    for (int other = 0; other < view.rank(); ++other) {
      if (other == axis || view.shape()[other] == 1 || std::abs(view.strides()[other]) > stride) continue;
      reach += std::abs(view.strides()[other]) * (view.shape()[other] - 1);
    }
    if (stride <= reach) return true;
  }
  return false;
}

bool in_place(const InputView& in, const InputView& out, Aliasing rule) {
  if (in.data() != out.data() || in.rank() != out.rank()) return false;
  const bool padded = rule.padded_axis >= 0;
  if (!padded && (!rule.identical || size_of(in.type()) != size_of(out.type()))) return false;
  for (int axis = 0; axis < in.rank(); ++axis) {
    const Size length = in.shape()[axis];
    if (axis == rule.padded_axis) {
      if ((length > 1 && in.strides()[axis] != 1) || (out.shape()[axis] > 1 && out.strides()[axis] != 1))
        return false;
    } else if (length != out.shape()[axis] || (length > 1 && in.strides()[axis] * size_of(in.type()) !=
                                                                 out.strides()[axis] * size_of(out.type()))) {
      return false;
    }
  }
  return !padded || !may_overlap_itself(in);
}

}  // namespace bplg::detail
