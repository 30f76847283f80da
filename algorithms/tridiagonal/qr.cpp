#include <bplg/algorithms/tridiagonal/methods.hpp>
#include <bplg/algorithms/tridiagonal/qr.hpp>

namespace bplg::detail::banded {

Step qr_step(const Sweep& systems, bool is_last) {
  TridiagonalQr op;
  op.is_last = is_last;
  return tree_step(op, systems);
}

}  // namespace bplg::detail::banded
