// Users' operators through Clang and the printer, against the same code on the host.
#include <bplg/algorithms/butterfly.hpp>
#include <bplg/runtime/headers.hpp>
#include <bplg/runtime/opencl/kernel.hpp>
#include <bplg/runtime/opencl/queue.hpp>

#include <gmock/gmock.h>

#include <numeric>

#include "tests/opencl/application.hpp"
#include "tests/opencl/operators/awkward.hpp"

namespace bplg::test {
namespace {

using OpenclOperators = Application;

template <class T, class Function>
void expect_as_on_the_host(const Function& function) {
  const Array x = random_array(element_type_of<T>, {500}, 3);
  const Array y(x.type(), x.shape());
  Options options;
  options.device = Device::opencl();
  butterfly(awkward::EachLane<Function>{function}, x.as<T>(), y.as<T>(), options);
  for (Size i = 0; i < x.size(); ++i) ASSERT_EQ(y.as<T>().data()[i], function(x.as<T>().data()[i])) << i;
}

auto is_refused(const char* words) { return testing::ThrowsMessage<CompileError>(testing::HasSubstr(words)); }

// Launches one block of 64 threads, whose one word is the address of 64 ints.
void run_kernel(const std::string& header, const std::string& body) {
  add_operator_header(header,
                      "#include <bplg/gpu/kernels/parameters.hpp>\nusing namespace bplg::detail::gpu;\n"
                      "inline void kernel(Words<1> words) {\n"
                      "int* out = (int*)global_pointer(words.item[0]); int* shared = (int*)shared_memory();\n"
                      "const unsigned t = thread_index();\n" +
                          body + "}\n");
  const Array out(ElementType::int32, {64}, Device::opencl());
  const auto queue = detail::opencl::CommandQueue::of(Device::opencl());
  const auto word = reinterpret_cast<unsigned long long>(out.data());
  detail::opencl::load_kernel(queue, {{header}, "kernel"}, {64, 256, 1, {0}})->launch(1, nullptr, &word);
  queue->wait();
}

TEST_F(OpenclOperators, MayBranchIndexAndTwiddleBits) {
  expect_as_on_the_host<std::int64_t>(awkward::Scramble{});
}

TEST_F(OpenclOperators, MaySaturateAndSumInALoop) { expect_as_on_the_host<std::int64_t>(awkward::Idioms{}); }

TEST_F(OpenclOperators, MayBeLargerThanTheDevicesArguments) {
  awkward::Large large{};
  std::iota(std::begin(large.table), std::end(large.table), 5);
  expect_as_on_the_host<int>(large);
}

TEST_F(OpenclOperators, AreRefusedIfRecursive) {
  EXPECT_THAT([] { expect_as_on_the_host<int>(awkward::Recursive{}); }, is_refused("recursive"));
}

TEST_F(OpenclOperators, AnErrorNamesTheUsersLineWhateverTheHeadersName) {
  EXPECT_THAT([] { run_kernel("../up/mine.hpp", "out[t] = unknown;"); }, is_refused("../up/mine.hpp:6:"));
  EXPECT_THAT([] { run_kernel("mine.hpp", "\n#include <vector>\n"); },
              is_refused("include no standard header"));
  EXPECT_THAT([] { run_kernel("mine.hpp", "*(int**)out = shared;"); },
              is_refused("__local pointer that escapes"));
}

// The test opencl.finds_a_race runs it.
TEST_F(OpenclOperators, DISABLED_DropsABarrier) {
  run_kernel("race.hpp", "shared[t] = t; out[t] = shared[63 - t];");
}

}  // namespace
}  // namespace bplg::test
