#include <bplg/algorithms/image/call.hpp>
#include <bplg/algorithms/image/dither.hpp>

namespace bplg::image {

using namespace detail;
using namespace detail::imaging;

Plan plan_dither(const InputView& in, const OutputView& out, const Options& options) {
  ImagePlanner planner("dither", in, out, options, 2);
  const std::array<double, 2> range = range_of(in.type());
  return planner.finish_with({in_precision(needs_double(in.type()), [&](auto zero) {
    using T = decltype(zero);
    return make_serial<T>(Dither<T>{static_cast<T>(range[0]), static_cast<T>(range[1])}, planner.axes(),
                          in.shape()[planner.axes()[1]]);
  })});
}

void dither(const InputView& in, const OutputView& out, const Options& options) {
  cached_plan(key_of("dither", in, out, options), [&] { return plan_dither(in, out, options); })(in, out,
                                                                                                 options.run);
}

}  // namespace bplg::image
