#include <bplg/algorithms/pentadiagonal/methods.hpp>
#include <bplg/algorithms/pentadiagonal/qr.hpp>

namespace bplg::detail::banded {

Step pentadiagonal_qr_step(const Sweep& systems) { return pentadiagonal_step(PentadiagonalQr{}, systems); }

}  // namespace bplg::detail::banded
