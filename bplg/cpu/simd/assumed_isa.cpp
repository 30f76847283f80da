#include <bplg/cpu/simd/assumed_isa.hpp>

namespace bplg::detail::cpu {

std::optional<Isa>& AssumedIsa::current() {
  thread_local std::optional<Isa> assumed;
  return assumed;
}

}  // namespace bplg::detail::cpu
