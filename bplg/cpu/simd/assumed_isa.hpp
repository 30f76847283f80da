// While one lives, this thread plans for an instruction set that the processor may lack. Such a plan can be
// examined but never run, so making a plan must run none of the set's loops.
#pragma once

#include <bplg/cpu/simd/isa.hpp>

#include <optional>
#include <utility>

namespace bplg::detail::cpu {

class AssumedIsa {
 public:
  explicit AssumedIsa(Isa isa) : before_(std::exchange(current(), isa)) {}
  ~AssumedIsa() { current() = before_; }
  AssumedIsa(const AssumedIsa&) = delete;
  AssumedIsa& operator=(const AssumedIsa&) = delete;

  static std::optional<Isa>& current();

 private:
  std::optional<Isa> before_;
};

}  // namespace bplg::detail::cpu
