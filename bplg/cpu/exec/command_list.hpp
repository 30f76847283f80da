// Working out the calls of a block costs more than a short transform does. So a plan goes through a block
// once with a Caller that records the calls in a command list, and a run only replays them. Blocks that take
// too many calls, or several threads, go through the same code at run time, with a Caller that makes each
// call at once.
#pragma once

#include <bplg/cpu/kernels/loops.hpp>

namespace bplg::detail::cpu {

class CommandList {
 public:
  bool empty() const { return commands_.empty(); }
  Size bytes() const { return static_cast<Size>(commands_.size()) * Size{sizeof(Call)}; }

  void replay(const Frame& frame) const {
    for (const Command& command : commands_) command.run(command.argument.get(), &frame);
  }

 private:
  friend class Caller;

  struct Command {
    Loop run;
    std::shared_ptr<const void> argument;
  };
  std::vector<Command> commands_;
};

class Caller {
 public:
  explicit Caller(const Frame& frame) : frame_(&frame) {}
  explicit Caller(CommandList& list) : list_(&list) {}

  // The call's places must be null or alive.
  void operator()(Loop loop, const Call& call) const {
    if (list_ != nullptr) return record(loop, call);
    loop(&call, frame_);
  }

  // The argument must hold copies of what it uses, or things that the plan owns.
  template <class Argument, class = std::enable_if_t<!std::is_base_of_v<Call, Argument>>>
  void operator()(Loop loop, const Argument& argument) const {
    if (list_ == nullptr) return loop(&argument, frame_);
    list_->commands_.push_back({loop, std::make_shared<Argument>(argument)});
  }

  // Any other work: action(frame), under the same rule.
  template <class Action>
  void operator()(const Action& action) const {
    if (list_ == nullptr) return action(*frame_);
    const Loop run = [](const void* kept, const Frame* frame) {
      (*static_cast<const Action*>(kept))(*frame);
    };
    list_->commands_.push_back({run, std::make_shared<Action>(action)});
  }

  // The next aligned address. A command list's buffers are aligned already.
  Address aligned(Address address) const {
    if (list_ != nullptr) return address;
    return address + static_cast<Size>(-reinterpret_cast<std::uintptr_t>((*frame_)(address)) % alignment);
  }

 private:
  void record(Loop loop, const Call& call) const;

  const Frame* frame_ = nullptr;
  CommandList* list_ = nullptr;
};

}  // namespace bplg::detail::cpu
