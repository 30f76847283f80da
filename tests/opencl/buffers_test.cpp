// Calls on the application's own buffers, in its own context and queue.
#include <bplg/bplg.h>
#include <bplg/algorithms/all.hpp>
#include <bplg/algorithms/reference/fft.hpp>
#include <bplg/runtime/opencl/queue.hpp>

#include <gmock/gmock.h>

#include <thread>

#include "tests/opencl/application.hpp"

namespace bplg::test {
namespace {

using testing::ElementsAre;
using OpenclBuffers = Application;
using Ints = std::vector<int>;

// A driver may destroy its objects on a thread of its own.
template <class Condition>
bool eventually(const Condition& holds) {
  for (int i = 0; i < 1000 && !holds(); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return static_cast<bool>(holds());
}

TEST_F(OpenclBuffers, AViewStartsAtItsOffsetAndTouchesNothingElse) {
  cl_mem in = buffer_of(Ints{9, 1, 2, 3, 4, 9}, CL_MEM_READ_ONLY);
  cl_mem out = buffer_of(Ints(8, -1));
  scan(opencl_view<const int>(queue, in, 4, {4}), opencl_view<int>(queue, out, 28, {4}, {-2}));
  EXPECT_THAT(read<int>(out, 8), ElementsAre(-1, 10, -1, 6, -1, 3, -1, 1));
}

// Until the gate opens, nothing in the queue can run. It opens once the call has returned, or after a minute.
TEST_F(OpenclBuffers, EvenAFirstCallOfSeveralPassesWaitsForNothingAndKeepsItsOrder) {
  using C = std::complex<float>;
  cl_command_queue_properties offered = 0;
  clGetDeviceInfo(id, CL_DEVICE_QUEUE_PROPERTIES, sizeof offered, &offered, nullptr);
  for (const cl_command_queue_properties order :
       {cl_ulong{0}, offered & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}) {
    cl_command_queue own_queue = new_queue(context, order);
    const Array x = random_array(ElementType::complex64, {64}, 1);
    cl_mem in = buffer_of(std::vector<C>(64));
    cl_mem out = buffer_of(std::vector<C>(64));
    cl_event gate = own(clCreateUserEvent(context, nullptr), clReleaseEvent);
    ASSERT_EQ(clEnqueueWriteBuffer(own_queue, in, CL_FALSE, 0, 64 * sizeof(C), x.data(), 1, &gate, nullptr),
              CL_SUCCESS);
    std::atomic<bool> returned = false;
    std::thread keeper([&] {
      for (int i = 0; i < 6000 && !returned; ++i) std::this_thread::sleep_for(std::chrono::milliseconds(10));
      clSetUserEventStatus(gate, CL_COMPLETE);
    });
    FftOptions options;
    options.policy.emplace().passes = {8, 8};
    EXPECT_NO_THROW(
        fft(opencl_view<C>(own_queue, in, 0, {64}), opencl_view<C>(own_queue, out, 0, {64}), options));
    cl_int state = CL_COMPLETE;
    clGetEventInfo(gate, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
    EXPECT_NE(state, CL_COMPLETE);
    returned = true;
    keeper.join();

    const Array expected(ElementType::complex128, {64});
    reference::fft(x, expected);
    const std::vector<C> y = read<C>(out, 64, own_queue);
    EXPECT_TRUE(is_close(Array(view(y), ElementType::complex64), expected));
  }
}

TEST_F(OpenclBuffers, ALentWorkspaceIsUsedAndMustBeTheDevices) {
  using C = std::complex<float>;
  const auto x = opencl_view<C>(queue, buffer_of(std::vector<C>(64, 1)), 0, {64});
  FftOptions options;
  options.policy.emplace().passes = {8, 8};
  const Plan plan = plan_fft(x, x, options);
  const std::size_t bytes = plan.workspace_bytes();
  ASSERT_GT(bytes, 0U);
  cl_mem room = buffer_of(Ints(bytes / 4 + 4, -1));
  plan(x, x, {nullptr, opencl_workspace(queue, room, 16, bytes)});
  const Ints used = read<int>(room, 5);
  EXPECT_THAT(used, ElementsAre(-1, -1, -1, -1, testing::Ne(-1)));

  alignas(16) char host[1024];
  EXPECT_TRUE(fails_with<ArgumentError>(
      [&] {
        plan(x, x, {nullptr, {host, sizeof host}});
      },
      {"must be memory of opencl:0"}));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { opencl_workspace(queue, room, 32, bytes); }, {"buffer has"}));
}

TEST_F(OpenclBuffers, TheInterfaceForCTakesBuffersInTheApplicationsQueue) {
  cl_mem in = buffer_of(Ints{9, 1, 2, 3, 4, 9}, CL_MEM_READ_ONLY);
  cl_mem out = buffer_of(Ints(8, -1));
  const std::int64_t shape[] = {4}, strides[] = {-2};
  bplg_array from{nullptr, BPLG_INT32, 1, shape, nullptr, {BPLG_OPENCL, 0, queue}}, to = from;
  to.strides = strides;
  EXPECT_EQ(bplg_opencl_array(&from, in, 4, 1), BPLG_ERROR_ARGUMENT);
  ASSERT_EQ(bplg_opencl_array(&from, in, 4, 0), BPLG_OK);
  ASSERT_EQ(bplg_opencl_array(&to, out, 28, 1), BPLG_OK);
  bplg_plan plan = nullptr;
  ASSERT_EQ(bplg_plan_scan(&plan, &from, &to, nullptr), BPLG_OK) << bplg_last_error();
  EXPECT_EQ(bplg_execute(plan, from.data, const_cast<void*>(to.data), nullptr), BPLG_OK) << bplg_last_error();
  EXPECT_EQ(bplg_destroy(plan), BPLG_OK);
  EXPECT_THAT(read<int>(out, 8), ElementsAre(-1, 10, -1, 6, -1, 3, -1, 1));

  bplg_run run{};
  EXPECT_EQ(bplg_opencl_workspace(&run, queue, out, 16, 17), BPLG_ERROR_ARGUMENT);
  EXPECT_EQ(bplg_opencl_workspace(&run, queue, out, 16, 12), BPLG_OK);
  EXPECT_EQ(run.workspace, opencl_workspace(queue, out, 16, 12).data);
  EXPECT_EQ(run.workspace_bytes, 12U);
  int count = 0;
  EXPECT_EQ(bplg_device_count(BPLG_OPENCL, &count), BPLG_OK);
  EXPECT_EQ(count, opencl_count());
}

TEST_F(OpenclBuffers, SubBuffersWorkAndTheirOverlapIsSeen) {
  cl_uint bits = 0;
  clGetDeviceInfo(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof bits, &bits, nullptr);
  const std::size_t origin = bits / 8;
  cl_mem whole = buffer_of(Ints(origin / 4 + 4, 1));
  const cl_buffer_region region{origin, 16};
  cl_mem part =
      own(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr), clReleaseMemObject);
  const auto y = opencl_view<int>(queue, part, 0, {4});
  scan(opencl_view<int>(queue, whole, 0, {4}), y);
  EXPECT_THAT(read<int>(part, 4), ElementsAre(1, 2, 3, 4));
  EXPECT_TRUE(fails_with<ArgumentError>([&] { scan(opencl_view<int>(queue, whole, origin - 4, {4}), y); },
                                        {"overlaps"}));
}

TEST_F(OpenclBuffers, HostArraysGoThereAndBackAndOptionsMayNameTheDevice) {
  const Ints x{1, 2, 3, 4};
  Ints y(4);
  ScanOptions options;
  options.device = Device::opencl(queue);
  scan(view(x), view(y), options);
  EXPECT_THAT(y, ElementsAre(1, 3, 6, 10));

  options.device = Device::opencl();
  for (cl_command_queue each : {queue, new_queue(context)}) {
    cl_mem out = buffer_of(Ints(4));
    scan(view(x), opencl_view<int>(each, out, 0, {4}), options);
    EXPECT_EQ(read<int>(out, 4, each), y);
  }
}

TEST_F(OpenclBuffers, BadViewsAreRefusedByName) {
  cl_mem buffer = buffer_of(Ints{1, 2, 3, 4});
  const auto refused = [](auto action, std::initializer_list<std::string_view> words) {
    return fails_with<ArgumentError>(action, words);
  };
  EXPECT_TRUE(refused([&] { opencl_view<int>(queue, buffer, 4, {4}); }, {"offset 4", "has 16"}));
  EXPECT_TRUE(refused([&] { opencl_view<int>(queue, buffer, 8, {4}, {-1}); }, {"bytes -12", "has 16"}));
  EXPECT_TRUE(refused([&] { opencl_view<int>(queue, buffer, -4, {1}); }, {"has 16"}));
  EXPECT_TRUE(refused([&] { opencl_view<int>(queue, nullptr, 0, {4}); }, {"buffer is null"}));
  EXPECT_TRUE(refused([&] { opencl_view<int>(nullptr, buffer, 0, {4}); }, {"queue is null"}));
  EXPECT_TRUE(
      refused([&] { opencl_view<int>(new_queue(new_context()), buffer, 0, {4}); }, {"different contexts"}));
  EXPECT_TRUE(refused([&] { opencl_view<int>(queue, buffer_of(Ints(4), CL_MEM_READ_ONLY), 0, {4}); },
                      {"READ_ONLY", "const"}));
  EXPECT_TRUE(refused([&] { opencl_view<int>(queue, buffer_of(Ints(4), CL_MEM_WRITE_ONLY), 0, {4}); },
                      {"WRITE_ONLY"}));
  alignas(16) static int host[5];
  const auto using_host = [&](int first) {
    return own(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 16, host + first, nullptr), clReleaseMemObject);
  };
  EXPECT_TRUE(refused([&] { opencl_view<int>(queue, using_host(1), 0, {4}); }, {"aligned to 16"}));
  EXPECT_NO_THROW(opencl_view<int>(queue, using_host(0), 4, {3}));

  const auto x = opencl_view<int>(queue, buffer, 0, {3});
  const auto elsewhere = opencl_view<int>(new_queue(context), buffer_of(Ints(3)), 0, {3});
  const Plan plan = plan_scan(x, x);
  EXPECT_TRUE(refused([&] { scan(x, elsewhere); }, {x.device().name(), elsewhere.device().name()}));
  EXPECT_TRUE(refused([&] { plan(elsewhere, elsewhere); }, {"make another plan"}));
  EXPECT_TRUE(refused([&] { plan(opencl_view<int>(queue, buffer, 2, {3}), x); }, {"aligned"}));
  EXPECT_TRUE(refused([&] { plan(x, x, {reinterpret_cast<Stream>(queue)}); }, {"CUDA stream"}));
  EXPECT_THAT(read<int>(buffer, 4), ElementsAre(1, 2, 3, 4));

  if (detail::opencl::facts_of(x.device().index()).reuses_handles) return;
  cl_mem brief = clCreateBuffer(context, CL_MEM_READ_WRITE, 12, nullptr, nullptr);
  const auto stale = opencl_view<int>(queue, brief, 0, {3});
  clReleaseMemObject(brief);
  EXPECT_TRUE(eventually([&] { return refused([&] { plan_scan(stale, x); }, {"has been released"}); }));
}

TEST_F(OpenclBuffers, ANewBufferMayHaveTheHandleOfOneJustReleased) {
  for (int turn = 0; turn < 200; ++turn) {
    Ints values{turn, 1, 2};
    cl_mem brief = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 12, values.data(), nullptr);
    const auto x = opencl_view<int>(queue, brief, 0, {3});
    scan(x, x);
    ASSERT_THAT(read<int>(brief, 3), ElementsAre(turn, turn + 1, turn + 3));
    scan(x, x);  // still queued when the buffer is released
    clReleaseMemObject(brief);
  }
}

TEST_F(OpenclBuffers, TheQueuesOfADeviceShareOneLimitOnIdleMemory) {
  using detail::opencl::CommandQueue;
  std::vector<std::shared_ptr<CommandQueue>> queues;
  std::vector<const std::byte*> kept;
  for (int i = 0; i < 40; ++i) {
    const auto& each = queues.emplace_back(CommandQueue::of(Device::opencl(new_queue(context))));
    std::vector<detail::opencl::Buffer> scratch;
    kept.push_back(scratch.emplace_back(each->borrow(64)).data);
    each->give_back(std::move(scratch));
  }
  EXPECT_NE(queues.front()->borrow(64).data, kept.front());
  EXPECT_EQ(queues.back()->borrow(64).data, kept.back());
}

TEST_F(OpenclBuffers, TheContextIsLetGoWithThePlans) {
  const auto references = [&] {
    cl_uint in_context = 0;
    cl_uint in_queue = 0;
    clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof in_context, &in_context, nullptr);
    clGetCommandQueueInfo(queue, CL_QUEUE_REFERENCE_COUNT, sizeof in_queue, &in_queue, nullptr);
    return in_context + in_queue;
  };
  std::vector<std::complex<float>> x(64, 1);
  const cl_uint before = references();
  FftOptions options;
  options.device = Device::opencl(queue);
  options.policy.emplace().passes = {8, 8};
  fft(view(x), view(x), options);
  EXPECT_EQ(x[0], 64.0F);
  EXPECT_GT(references(), before);
  clear_caches();
  EXPECT_TRUE(eventually([&] { return references() == before; }));
}

}  // namespace
}  // namespace bplg::test
