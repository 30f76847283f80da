// Plans that compile no kernel. They describe their passes, and cannot run.
#pragma once

#include <bplg/plan/context.hpp>

namespace bplg::test {

struct DryRun : detail::PlanningContext {
  DryRun() { dry_run = true; }

  // The options of a plan_ function, made to plan in this context.
  template <class AnyOptions = Options>
  AnyOptions operator()(AnyOptions options = {}) {
    options.context = this;
    return options;
  }
};

}  // namespace bplg::test
