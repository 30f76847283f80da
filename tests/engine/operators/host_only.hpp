// An operator that the host's compiler takes and NVRTC does not.
#pragma once

#include <bplg/operator.hpp>

namespace user {

#if !defined(__CUDACC_RTC__)
inline constexpr float known_to_the_host = 2;
#endif

struct HostOnly {
  using Network = bplg::Map;
  static constexpr int faulty_line = __LINE__ + 4;

  template <class V>
  BPLG_FN V operator()(const V& x) const {
    return x * known_to_the_host;
  }
};

}  // namespace user
