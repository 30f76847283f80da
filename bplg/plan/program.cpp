#include <bplg/core/immortal.hpp>
#include <bplg/plan/device_copy.hpp>
#include <bplg/plan/devices.hpp>
#include <bplg/plan/program.hpp>
#include <bplg/runtime/fork.hpp>

#include <cstdlib>
#include <cstring>
#include <new>
#include <set>
#include <utility>

namespace bplg::detail {
namespace {

constexpr int most_threads = 1024;

thread_local const FreshMemory* freshest = nullptr;

using Names = const char* const*;

std::byte* address_of(const InputView& view) {
  return static_cast<std::byte*>(const_cast<void*>(view.data()));
}

std::string argument_name(const Program& program, Names names, int i) {
  if (names != nullptr) return names[i];
  const int outputs = static_cast<int>(program.arguments.size()) - program.inputs;
  if (i < program.inputs) return program.inputs == 1 ? "the input" : text("input ", i + 1);
  return outputs == 1 ? "the output" : text("output ", i - program.inputs + 1);
}

std::string describe(const InputView& view) {
  if (view.rank() == 0 && is_on_host(view)) return text("a scalar of ", name_of(view.type()));
  return text(name_of(view.type()), " of shape ", view.shape(), " and strides ", view.strides(), " on the ",
              is_on_host(view) ? "host" : "device");
}

// These checks are much of the time of a short transform, so what builds a message is kept out of their way.
[[gnu::always_inline]] inline bool same_layout(const InputView& a, const InputView& b) {
  if (a.type() != b.type() || is_on_host(a) != is_on_host(b) || a.rank() != b.rank()) return false;
  for (int axis = 0; axis < a.rank(); ++axis) {
    const Size length = a.shape()[axis];
    if (length != b.shape()[axis]) return false;
    if (a.strides()[axis] != b.strides()[axis] && length != 1 && a.size() != 0) return false;
  }
  return true;
}

bool has_usable_address(const InputView& view) {
  const auto address = reinterpret_cast<std::uintptr_t>(view.data());
  return (address != 0 && (address & (facts(view.type()).alignment - 1)) == 0) || view.size() == 0;
}

[[noreturn, gnu::noinline]] void refuse_count(const Program& program, int count) {
  fail("the plan takes ", program.arguments.size(), " arrays, but got ", count,
       "; pass the inputs, then any arrays that ride along a pipeline, then any tables that are views, then "
       "the outputs");
}

[[noreturn, gnu::noinline]] void refuse_argument(const Program& program, Names names, int i,
                                                 const InputView& view) {
  const InputView& planned = program.arguments[i].layout;
  const std::string name = argument_name(program, names, i);
  if (!same_layout(view, planned))
    fail(name, " is ", describe(view), ", but the plan was made for ", describe(planned),
         "; pass that, or make another plan");
  if (view.data() == nullptr) fail(name, " is a null pointer, which will do only for planning");
  fail(name, " is not aligned to ", facts(view.type()).alignment, " bytes, as ", name_of(view.type()),
       " must be");
}

Device holder_in_run(const void* data, const Program& program, bool capturing) {
  return FreshMemory::includes(data) ? program.device : holder_of(data, program.device, capturing);
}

// A kernel that met the wrong memory would take the whole context down, so ask first.
void check_residence(const Program& program, Names names, int i, const InputView& view, bool capturing) {
  if (view.size() == 0 || is_on_host(view)) return;
  const Device holder = holder_in_run(view.data(), program, capturing);
  if (holder == Device::cpu()) {
    fail(argument_name(program, names, i),
         " is viewed as GPU memory, but is not; view host memory with Device::cpu()");
  }
  if (program.arguments[i].is_table &&
      reinterpret_cast<std::uintptr_t>(view.data()) % size_of(view.type()) != 0)
    fail(argument_name(program, names, i), " is a table, so it must be aligned to ", size_of(view.type()),
         " bytes");
  if (holder != program.device) {
    fail(argument_name(program, names, i), " is on ", holder.name(), ", but the plan was made for ",
         program.device.name(), "; copy it there, or make another plan");
  }
}

// For two arrays whose extents meet.
[[gnu::noinline]] void check_overlap(const Program& program, Names names, const InputView* const* views,
                                     int out, int other) {
  const bool may_be_in_place = other < program.inputs && !program.arguments[other].is_table;
  if (may_be_in_place && in_place(*views[other], *views[out], program.aliasing)) return;
  if (!may_overlap(*views[other], *views[out])) return;
  const Aliasing rule = program.aliasing;
  fail(argument_name(program, names, out), " overlaps ", argument_name(program, names, other),
       "; use separate memory",
       !may_be_in_place        ? ""
       : rule.padded_axis >= 0 ? ", or one first address with rows padded to 2(n/2 + 1) reals"
       : rule.identical        ? ", or identical views"
                               : "");
}

[[gnu::always_inline]] inline void check_arrays(const Program& program, Names names,
                                                const InputView* const* views, int count, int inputs,
                                                std::byte** addresses) {
  const Argument* const arguments = program.arguments.data();
#pragma GCC unroll 2
  for (int i = 0; i < count; ++i) {
    const InputView& view = *views[i];
    if (!same_layout(view, arguments[i].layout) || !has_usable_address(view))
      refuse_argument(program, names, i, view);
    addresses[i] = address_of(view);
  }
  for (int out = inputs; out < count; ++out) {
    const auto b = reinterpret_cast<std::intptr_t>(views[out]->data());
    for (int other = 0; other < out; ++other) {
      const auto a = reinterpret_cast<std::intptr_t>(views[other]->data());
      if (a + arguments[other].end_byte > b + arguments[out].first_byte &&
          b + arguments[out].end_byte > a + arguments[other].first_byte) {
        check_overlap(program, names, views, out, other);
      }
    }
  }
}

int threads_in_environment() {
  const char* const value = std::getenv("BPLG_THREADS");
  if (value == nullptr || *value == '\0') return 1;
  char* end = nullptr;
  const long number = std::strtol(value, &end, 10);
  if (*end != '\0' || number < 1 || number > most_threads) {
    fail("BPLG_THREADS must be a whole number from 1 to ", most_threads, ", but is \"", value, "\"");
  }
  return static_cast<int>(number);
}

struct DefaultThreads {
  int count = threads_in_environment();
};

[[gnu::noinline]] void check_run(const Program& program, Names names, const InputView* const* views,
                                 int count, const Run& run) {
  if (run.threads < 0 || run.threads > most_threads) {
    fail("threads must be from 1 to ", most_threads, ", or 0 for the default, but is ", run.threads);
  }
  if (run.workspace.data == nullptr || program.workspace_bytes == 0) return;
  if (run.workspace.bytes < program.workspace_bytes) {
    fail("the workspace has ", run.workspace.bytes, " bytes, but the plan needs ", program.workspace_bytes,
         "; lend workspace_bytes(), or none");
  }
  if (reinterpret_cast<std::uintptr_t>(run.workspace.data) % 16 != 0)
    fail("the workspace must be aligned to 16 bytes");
  const auto bytes = static_cast<Size>(program.workspace_bytes);
  for (int i = 0; i < count; ++i) {
    const Size gap = reinterpret_cast<std::intptr_t>(run.workspace.data) -
                     reinterpret_cast<std::intptr_t>(views[i]->data());
    if (gap >= program.arguments[i].end_byte || gap + bytes <= program.arguments[i].first_byte) continue;
    if (may_overlap({run.workspace.data, ElementType::int32, {divide_up(bytes, 4)}, program.device},
                    *views[i]))
      fail("the workspace overlaps ", argument_name(program, names, i), "; use separate memory");
  }
}

// A workspace on the host. Fresh pages cost as much as a pass over them, so a thread keeps its last block,
// up to a size that it may fairly hold on to.
class HostWorkspace {
 public:
  explicit HostWorkspace(std::size_t bytes) {
    if (Block* const kept = spare(); kept != nullptr && kept->bytes >= bytes) {
      std::swap(block_, *kept);
      return;
    }
    block_.data.reset(static_cast<std::byte*>(std::aligned_alloc(page, (bytes + page - 1) / page * page)));
    if (!block_.data)
      fail<MemoryError>("cannot allocate a workspace of ", bytes, " bytes; transform less at a time");
    block_.bytes = bytes;
  }
  HostWorkspace(const HostWorkspace&) = delete;
  HostWorkspace& operator=(const HostWorkspace&) = delete;
  ~HostWorkspace() {
    if (Block* const kept = spare(); kept != nullptr && block_.bytes <= most_kept) std::swap(block_, *kept);
  }

  std::byte* data() const { return block_.data.get(); }

 private:
  static constexpr std::size_t page = 4096;
  static constexpr std::size_t most_kept = std::size_t{80} << 20;

  struct Free {
    void operator()(std::byte* data) const { std::free(data); }
  };
  struct Block {
    std::unique_ptr<std::byte, Free> data;
    std::size_t bytes = 0;
  };

  // Null once the thread has destroyed it: the destructors of other objects may still run plans then.
  static Block* spare() {
    thread_local bool gone = false;
    if (gone) return nullptr;
    thread_local struct Spare : Block {
      ~Spare() { gone = true; }
    } block;
    return &block;
  }

  Block block_;
};

void run_tasks(const Program& program, std::byte* const* slots, const Run& run) {
  for (const auto& task : program.tasks) task->run(slots, run);
}

[[gnu::noinline]] void run_with_workspace(const Program& program, std::byte** slots, const Run& run) {
  const HostWorkspace workspace(program.workspace_bytes);
  slots[workspace_slot] = workspace.data();
  run_tasks(program, slots, run);
}

void keep_for_good(const Program& program) {
  struct Captured {
    ForkSafeMutex mutex;
    std::set<std::shared_ptr<const Program>> programs;
  };
  auto& captured = immortal<Captured>();
  const std::lock_guard lock(captured.mutex);
  captured.programs.insert(program.shared_from_this());
}

[[gnu::noinline]] void run_in_queue(const Program& program, Names names, const InputView* const* views,
                                    int count, std::byte** slots, const Run& run) {
  const std::unique_ptr<Queue> queue = program.backend->open_queue(run.stream);
  const bool capturing = queue->capturing();
  for (int i = 0; i < count; ++i) check_residence(program, names, i, *views[i], capturing);
  if (run.workspace.data != nullptr && program.workspace_bytes != 0 &&
      holder_in_run(run.workspace.data, program, capturing) != program.device) {
    fail("the workspace must be memory of ", program.device.name(), ", where the plan runs");
  }
  if (capturing && program.kept_if_captured) keep_for_good(program);

  if (slots[workspace_slot] == nullptr && program.workspace_bytes != 0)
    slots[workspace_slot] = queue->allocate(program.workspace_bytes);
  const auto copy_of = [&](int i) {
    return DeviceCopy(*views[i], *program.arguments[i].copy_strides, *program.backend, run.stream);
  };
  for (int i = 0; i < count; ++i) {
    if (!program.arguments[i].copy_strides) continue;
    slots[i + 1] = queue->allocate(copy_of(i).bytes());
    if (program.arguments[i].uploaded || program.around_launches) copy_of(i).upload(slots[i + 1]);
  }
  if (program.around_launches) {
    program.around_launches([&] { run_tasks(program, slots, run); });
  } else {
    run_tasks(program, slots, run);
  }
  queue->finish();
  for (int i = program.inputs; i < count; ++i) {
    if (program.arguments[i].copy_strides) copy_of(i).download(slots[i + 1]);
  }
}

}  // namespace

FreshMemory::FreshMemory(const void* data) : data_(data), older_(std::exchange(freshest, this)) {}

FreshMemory::~FreshMemory() { freshest = older_; }

bool FreshMemory::includes(const void* data) {
  const FreshMemory* each = freshest;
  while (each != nullptr && each->data_ != data) each = each->older_;
  return each != nullptr;
}

void Program::run(const InputView* const* views, int count, const Run& run, Names names) const {
  if (count != static_cast<int>(arguments.size())) refuse_count(*this, count);
  std::byte* slots[max_slots];
  slots[workspace_slot] = static_cast<std::byte*>(run.workspace.data);
  if (count == 2 && inputs == 1) {  // the usual case, with its loops unrolled
    check_arrays(*this, names, views, 2, 1, slots + 1);
  } else {
    check_arrays(*this, names, views, count, inputs, slots + 1);
  }
  if (run.threads < 0 || run.threads > most_threads ||
      (workspace_bytes != 0 && run.workspace.data != nullptr))
    check_run(*this, names, views, count, run);
  if (tasks.empty()) return;

  int slot = count + 1;
  for (const Constant& constant : constants) slots[slot++] = constant.data.get();
  Run resolved = run;
  if (resolved.threads == 0) resolved.threads = immortal<DefaultThreads>().count;
  try {
    if (queued) {
      run_in_queue(*this, names, views, count, slots, resolved);
    } else if (workspace_bytes != 0 && slots[workspace_slot] == nullptr) {
      run_with_workspace(*this, slots, resolved);
    } else {
      run_tasks(*this, slots, resolved);
    }
  } catch (const std::bad_alloc&) {
    fail<MemoryError>("the host ran out of memory; transform less at a time");
  }
}

std::size_t Program::table_bytes() const {
  std::size_t total = 0;
  for (const auto& task : tasks) total += task->table_bytes();
  return total;
}

std::size_t Program::bytes() const {
  // A task's own records, besides its tables, come to a few kilobytes.
  std::size_t total = sizeof(Program) + arguments.size() * sizeof(Argument) + tasks.size() * 4096;
  for (const Constant& constant : constants) total += constant.bytes;
  return total + table_bytes();
}

}  // namespace bplg::detail
