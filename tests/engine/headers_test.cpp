// How an operator's text reaches the GPU's compiler, and what a user is told when it does not.
#include <bplg/algorithms/butterfly.hpp>
#include <bplg/runtime/headers.hpp>

#include "../support/calls.hpp"
#include "by_hand.hpp"
#include "operators/host_only.hpp"

namespace bplg::test {
namespace {

TEST(Headers, AnOperatorThatNvrtcRejectsIsReportedAtItsFileAndLine) {
  BPLG_SKIP_WITHOUT_CUDA();
  const Array x = array_of(ElementType::float32, {1, 2}, {}, Device::cuda());
  try {
    butterfly(user::HostOnly{}, x.as<float>(), x.as<float>());
    FAIL() << "nothing was thrown";
  } catch (const CompileError& error) {
    EXPECT_TRUE(mentions(error.what(), {detail::text("host_only.hpp(", user::HostOnly::faulty_line, ")"),
                                        "known_to_the_host"}));
  }
  EXPECT_EQ(x.values(), (std::vector<std::complex<double>>{1, 2}));
}

TEST(Headers, AnUnknownOperatorGetsTheCMakeLineAndCanBeAddedWithoutCMake) {
  BPLG_SKIP_WITHOUT_CUDA();
  const Array x = array_of(ElementType::float32, {1, 2}, {}, Device::cuda());
  const auto run = [&] { butterfly(user::ByHand{}, x.as<float>(), x.as<float>()); };
  EXPECT_TRUE(fails_with<CompileError>(run, {"user::ByHand", "bplg_add_operators("}));

  add_operator_header("by_hand.hpp", R"(
    #include <bplg/operator.hpp>
    namespace user {
    struct ByHand {
      using Network = bplg::Map;
      template <class V> BPLG_FN V operator()(const V& x) const { return x + 1; }
    };
    })");
  run();
  EXPECT_EQ(x.values(), (std::vector<std::complex<double>>{2, 3}));
}

}  // namespace
}  // namespace bplg::test
