// From a finished pass to the template arguments of bplg/gpu/kernels/pass.hpp's kernel, and to its
// parameters.
#pragma once

#include <bplg/gpu/plan/batch.hpp>
#include <bplg/gpu/plan/launch.hpp>

namespace bplg::detail::gpu {

struct PassSource {
  std::vector<std::string> headers;
  std::string stages;  // the kernel's last template arguments
};

PassSource kernel_source(const PassPlan& pass, const BatchPlan& batch, ParameterList& parameters);

}  // namespace bplg::detail::gpu
