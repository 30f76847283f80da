#include "bench/gpu/cuda.hpp"

#include <bplg/algorithms/reference/compare.hpp>
#include <bplg/runtime/gpu_info.hpp>

namespace bplg::bench {

bool simulated() { return detail::gpu_info(0).simulated; }

void add_copy(Name name, Size bytes) {
  name.library = "copy";
  add(name, [bytes] {
    constexpr Size row = 16;
    const Data from(ElementType::int32, {(bytes / 8 + row - 1) / row, row}, Device::cuda());
    const Data to(from.type(), from.shape(), from.device());
    from.fill_random();
    to.poison();
    const Size last = from.shape()[0] - 1;
    const auto copy = [=] {
      BPLG_CALL("cuda", cuMemcpyDtoDAsync, address_of(to.data()), address_of(from.data()), from.bytes(),
                nullptr);
    };
    return Trial{copy,
                 [=] { return compare(to.slice_on_host(last), from.slice_on_host(last)).relative_error; }, 0,
                 2 * from.bytes()};
  });
}

}  // namespace bplg::bench
