// Runs part of a test in another process.
#pragma once

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace bplg::test {

// Older runtimes of the sanitizers do not lock their allocators for a fork, so a child may inherit one
// locked.
inline bool may_fork_while_threads_allocate() {
  return dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") == nullptr;
}

// Forks a child whose verdict is what `body` returns. One that hangs is ended after a minute.
template <class Body>
pid_t start_child(Body body) {
  const pid_t child = fork();
  if (child != 0) return child;
  alarm(60);
  try {
    _exit(body() ? 0 : 1);
  } catch (...) {
    _exit(2);
  }
}

inline bool child_succeeded(pid_t child) {
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

// GoogleTest is silent in the process that in_fresh_process starts.
inline void print_failures() {
  const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i) {
    const testing::TestPartResult& part = result.GetTestPartResult(i);
    std::fprintf(stderr, "line %d: %s\n", part.line_number(), part.message());
  }
}

// Runs `body` in a new run of this program, which has not yet loaded the driver, and then exits as main
// would. That run repeats the test up to this call. Failed expectations in `body` fail the test.
template <class Body>
void in_fresh_process(Body body) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  const auto run = [&] {
    body();
    print_failures();
    std::exit(testing::Test::HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

}  // namespace bplg::test
