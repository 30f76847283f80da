// The edge of the C interface: an exception becomes a code, and a plan becomes a handle.
#pragma once

#include <bplg/bplg.h>
#include <bplg/plan/plan.hpp>

namespace bplg::detail::c {

class HandleError : public Error {
 public:
  using Error::Error;
};

// Keeps the message of the exception that is being handled, and returns its code.
bplg_code record_failure() noexcept;

template <class Action>
bplg_code guarded(const Action& action) noexcept {
  try {
    action();
    return BPLG_OK;
  } catch (...) {
    return record_failure();
  }
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) fail(name, " is a null pointer");
  return *pointer;
}

// What a handle stands for.
class Runner {
 public:
  // A derived class supplies that many of the plan's arrays itself, and the caller gives the rest.
  explicit Runner(Plan plan, int supplied = 0);
  virtual ~Runner() = default;

  virtual void run(void* const* addresses, int count, const Run& run) const;
  const Plan& plan() const { return plan_; }

 protected:
  const Program& program() const { return program_; }
  void check_count(int count) const {
    if (count != count_) refuse_count(count);
  }

 private:
  [[noreturn]] void refuse_count(int count) const;

  Plan plan_;
  const Program& program_;
  int count_;
};

bplg_plan handle_for(std::unique_ptr<Runner> runner);
bplg_plan handle_for(Plan plan);

// The body of every planner. `make` returns a Plan or a Runner.
template <class Make>
bplg_code planned(bplg_plan* plan, const Make& make) noexcept {
  return guarded([&] {
    required(plan, "plan") = nullptr;
    *plan = handle_for(make());
  });
}

}  // namespace bplg::detail::c
