// Runs an operator on a device, and checks it against the network's plain definition.
#pragma once

#include <bplg/algorithms/reference/butterfly.hpp>

#include "../support/calls.hpp"

namespace bplg::test {

// On random input. A limit of 0 asks for equality. Nothing around the output may be written.
template <class T, class Op>
testing::AssertionResult follows_definition(const Op& op, const Dims& shape, Device device,
                                            const Options& options = {}, const Layout& layout = {{}, 64},
                                            double limit = 0) {
  const Array x = random_array(element_type_of<T>, shape, 1, device, layout);
  const Array y(x.type(), shape, device, layout);
  const Array expected(x.type(), shape);
  butterfly(op, x.as<T>(), y.as<T>(), options);
  reference::butterfly(op, x.host().as<T>(), expected.as<T>(), options);
  if (!y.halo_is_intact())
    return testing::AssertionFailure() << "shape " << shape << ": the halo was written";
  return limit == 0 ? is_equal(y, expected) : is_close(y, expected, limit) << " at shape " << shape;
}

}  // namespace bplg::test
