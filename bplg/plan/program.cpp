#include <bplg/core/immortal.hpp>
#include <bplg/plan/device_copy.hpp>
#include <bplg/plan/devices.hpp>
#include <bplg/plan/program.hpp>
#include <bplg/plan/threads.hpp>
#include <bplg/runtime/fork.hpp>

#include <cstdlib>
#include <cstring>
#include <new>
#include <set>
#include <utility>

namespace bplg::detail {
namespace {

thread_local const FreshMemory* freshest = nullptr;

using Names = const char* const*;

using Addresses = std::byte* const*;

// Argument i of a run.
InputView view_at(const Program& program, Addresses addresses, int i) {
  const InputView& layout = program.arguments[i].layout;
  return {addresses[i], layout.type(), layout.shape(), layout.strides(), layout.device()};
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

bool is_usable(const void* data, const InputView& layout) {
  const auto address = reinterpret_cast<std::uintptr_t>(data);
  return (address != 0 && (address & (facts(layout.type()).alignment - 1)) == 0) || layout.size() == 0;
}

[[noreturn, gnu::noinline]] void refuse_count(const Program& program, int count) {
  fail("the plan takes ", program.arguments.size(), " arrays, but got ", count,
       "; pass the inputs, then any arrays that ride along a pipeline, then any tables that are views, then "
       "the outputs");
}

[[noreturn, gnu::noinline]] void refuse_layout(const Program& program, Names names, int i,
                                               const InputView& view) {
  fail(argument_name(program, names, i), " is ", describe(view), ", but the plan was made for ",
       describe(program.arguments[i].layout), "; pass that, or make another plan");
}

[[noreturn, gnu::noinline]] void refuse_address(const Program& program, Names names, int i,
                                                const void* data) {
  const std::string name = argument_name(program, names, i);
  const ElementType type = program.arguments[i].layout.type();
  if (data == nullptr) fail(name, " is a null pointer, which will do only for planning");
  fail(name, " is not aligned to ", facts(type).alignment, " bytes, as ", name_of(type), " must be");
}

Device holder_in_run(const void* data, const Program& program, bool capturing) {
  return FreshMemory::includes(data) ? program.device : holder_of(data, program.device, capturing);
}

// A kernel that met the wrong memory would take the whole context down, so ask first.
void check_residence(const Program& program, Names names, int i, const void* data, bool capturing) {
  const InputView& view = program.arguments[i].layout;
  if (view.size() == 0 || is_on_host(view)) return;
  const Device holder = holder_in_run(data, program, capturing);
  if (holder == Device::cpu()) {
    fail(argument_name(program, names, i),
         " is viewed as GPU memory, but is not; view host memory with Device::cpu()");
  }
  if (program.arguments[i].is_table && reinterpret_cast<std::uintptr_t>(data) % size_of(view.type()) != 0)
    fail(argument_name(program, names, i), " is a table, so it must be aligned to ", size_of(view.type()),
         " bytes");
  if (holder != program.device) {
    fail(argument_name(program, names, i), " is on ", holder.name(), ", but the plan was made for ",
         program.device.name(), "; copy it there, or make another plan");
  }
}

bool may_be_in_place(const Program& program, int i) {
  return i < program.inputs && !program.arguments[i].is_table;
}

// For two arrays whose extents meet.
[[gnu::noinline]] bool clash(const Program& program, Addresses addresses, int out, int other) {
  if (addresses[other] == addresses[out] && may_be_in_place(program, other) &&
      in_place(program.arguments[other].layout, program.arguments[out].layout, program.aliasing))
    return false;
  return may_overlap(view_at(program, addresses, other), view_at(program, addresses, out));
}

[[noreturn, gnu::noinline]] void refuse_overlap(const Program& program, Names names, int out, int other) {
  const Aliasing rule = program.aliasing;
  fail(argument_name(program, names, out), " overlaps ", argument_name(program, names, other),
       "; use separate memory",
       !may_be_in_place(program, other) ? ""
       : rule.padded_axis >= 0          ? ", or one first address with rows padded to 2(n/2 + 1) reals"
       : rule.identical                 ? ", or identical views"
                                        : "");
}

// What to do about an output that overlaps an input.
enum class OnOverlap { refuse, give_up };

// False if it gives up. The arrays are views or bare addresses.
template <OnOverlap Then, class Array>
[[gnu::always_inline]] inline bool check_arrays(const Program& program, Names names, Array* const* arrays,
                                                int count, int inputs, std::byte** addresses) {
  const Argument* const arguments = program.arguments.data();
#pragma GCC unroll 2
  for (int i = 0; i < count; ++i) {
    const void* data = arrays[i];
    if constexpr (!std::is_void_v<Array>) {
      if (!same_layout(*arrays[i], arguments[i].layout)) refuse_layout(program, names, i, *arrays[i]);
      data = arrays[i]->data();
    }
    if (!is_usable(data, arguments[i].layout)) refuse_address(program, names, i, data);
    addresses[i] = static_cast<std::byte*>(const_cast<void*>(data));
  }
  for (int out = inputs; out < count; ++out) {
    const auto b = reinterpret_cast<std::intptr_t>(addresses[out]);
    for (int other = 0; other < out; ++other) {
      const auto a = reinterpret_cast<std::intptr_t>(addresses[other]);
      if (a + arguments[other].end_byte > b + arguments[out].first_byte &&
          b + arguments[out].end_byte > a + arguments[other].first_byte &&
          clash(program, addresses, out, other)) {
        if (Then == OnOverlap::give_up && other < inputs) return false;
        refuse_overlap(program, names, out, other);
      }
    }
  }
  return true;
}

[[gnu::noinline]] void check_run(const Program& program, Names names, Addresses addresses, int count,
                                 const Run& run) {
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
    const Size gap =
        reinterpret_cast<std::intptr_t>(run.workspace.data) - reinterpret_cast<std::intptr_t>(addresses[i]);
    if (gap >= program.arguments[i].end_byte || gap + bytes <= program.arguments[i].first_byte) continue;
    if (may_overlap({run.workspace.data, ElementType::int32, {divide_up(bytes, 4)}, program.device},
                    view_at(program, addresses, i)))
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

[[gnu::noinline]] void run_in_queue(const Program& program, Names names, int count, std::byte** slots,
                                    const Run& run) {
  const std::unique_ptr<Queue> queue = program.backend->open_queue(run.stream);
  const bool capturing = queue->capturing();
  for (int i = 0; i < count; ++i) check_residence(program, names, i, slots[i + 1], capturing);
  if (run.workspace.data != nullptr && program.workspace_bytes != 0 &&
      holder_in_run(run.workspace.data, program, capturing) != program.device) {
    fail("the workspace must be memory of ", program.device.name(), ", where the plan runs");
  }
  if (capturing && program.kept_if_captured) keep_for_good(program);

  if (slots[workspace_slot] == nullptr && program.workspace_bytes != 0)
    slots[workspace_slot] = queue->allocate(program.workspace_bytes);
  std::byte* given[max_slots];
  std::copy_n(slots + 1, count, given);
  const auto copy_of = [&](const InputView& view, int i) {
    return DeviceCopy(view, *program.arguments[i].copy_strides, *program.backend, run.stream);
  };
  for (int i = 0; i < count; ++i) {
    if (!program.arguments[i].copy_strides) continue;
    const InputView view = view_at(program, given, i);
    slots[i + 1] = queue->allocate(copy_of(view, i).bytes());
    if (program.arguments[i].uploaded || program.around_launches) copy_of(view, i).upload(slots[i + 1]);
  }
  if (program.around_launches) {
    program.around_launches([&] { run_tasks(program, slots, run); });
  } else {
    run_tasks(program, slots, run);
  }
  queue->finish();
  for (int i = program.inputs; i < count; ++i) {
    if (program.arguments[i].copy_strides) copy_of(view_at(program, given, i), i).download(slots[i + 1]);
  }
}

template <OnOverlap Then, class Array>
[[gnu::always_inline]] inline bool check_and_run(const Program& program, Names names, Array* const* arrays,
                                                 int count, const Run& run) {
  if (count != static_cast<int>(program.arguments.size())) refuse_count(program, count);
  std::byte* slots[max_slots];
  slots[workspace_slot] = static_cast<std::byte*>(run.workspace.data);
  const bool is_usual = count == 2 && program.inputs == 1;  // its loops are unrolled
  if (is_usual ? !check_arrays<Then>(program, names, arrays, 2, 1, slots + 1)
               : !check_arrays<Then>(program, names, arrays, count, program.inputs, slots + 1))
    return false;
  if (run.threads < 0 || run.threads > most_threads ||
      (program.workspace_bytes != 0 && run.workspace.data != nullptr))
    check_run(program, names, slots + 1, count, run);
  if (program.tasks.empty()) return true;

  int slot = count + 1;
  for (const Constant& constant : program.constants) slots[slot++] = constant.data.get();
  Run resolved = run;
  if (resolved.threads == 0) resolved.threads = default_threads();
  try {
    if (program.queued) {
      run_in_queue(program, names, count, slots, resolved);
    } else if (program.workspace_bytes != 0 && slots[workspace_slot] == nullptr) {
      run_with_workspace(program, slots, resolved);
    } else {
      run_tasks(program, slots, resolved);
    }
  } catch (const std::bad_alloc&) {
    fail<MemoryError>("the host ran out of memory; transform less at a time");
  }
  return true;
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
  check_and_run<OnOverlap::refuse>(*this, names, views, count, run);
}

void Program::run_at(void* const* addresses, int count, const Run& run, Names names) const {
  check_and_run<OnOverlap::refuse>(*this, names, addresses, count, run);
}

bool Program::try_run_at(void* const* addresses, int count, const Run& run) const {
  return check_and_run<OnOverlap::give_up>(*this, nullptr, addresses, count, run);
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
