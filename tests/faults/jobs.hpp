// Small problems, planned and run as an application would, for tests that break something around them.
#pragma once

#include <bplg/plan/options.hpp>

#include <functional>

#include "tests/support/arrays.hpp"

namespace bplg::test {

// A plan of any family, with its data.
struct Planned {
  Device device;
  Array in;
  std::function<void(const Array& in, const Array& out, const Run& run)> plan;
  Array expected;

  // Runs it into a new array, and waits.
  testing::AssertionResult is_right(const Run& run = {}) const;
};

struct Job {
  const char* name;
  Planned (*plan)(Device data, const Options& options);

  testing::AssertionResult is_right(Device data, const Options& options = {}) const {
    return plan(data, options).is_right(options.run) << " (" << name << ')';
  }
};

extern const Job fft_job;       // a direct call, in two passes with tables and a workspace
extern const Job solver_job;    // a plan that waits for its status
extern const Job operator_job;  // a plan of a user's operator: one quick kernel

std::vector<Job> all_jobs();

// Host data, to be copied to a GPU and back.
Options by_way_of(Device device);

}  // namespace bplg::test
