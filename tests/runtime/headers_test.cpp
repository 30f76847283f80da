// From a type's name to its header, and from headers to a compiled kernel. None of this needs a driver.
#include <bplg/core/error.hpp>
#include <bplg/runtime/headers.hpp>
#include <bplg/runtime/jit/compiler.hpp>
#include <bplg/runtime/jit/digest.hpp>
#include <bplg/runtime/jit/embedded.hpp>
#include <bplg/runtime/jit/source_scan.hpp>

#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"

namespace bplg::detail {
namespace {

using Names = std::vector<std::string>;

Names names_reached_from(const Names& roots) {
  Names names;
  for (const ResolvedHeader& header : reachable_headers(roots)) names.push_back(header.name);
  return names;
}

TEST(Outline, ListsDefinitionsWithTheirNamespaces) {
  const Outline outline = outline_of(R"(
    namespace a::b { namespace c { struct One {}; }
      template <class T, int N = (1 > 2), class U = One<int>> class alignas(8) Two final : public Base<T> {};
      inline namespace v1 { struct [[nodiscard]] Three { struct Nested {}; }; }
    }
    namespace short_name = a::b;
    extern "C++" { enum class Four : int { x }; }
    using Five = Four;
    struct EXPORTED Six {};
    template <> struct a::b::Two<char> {};)");
  EXPECT_EQ(outline.types,
            (Names{"a::b::c::One", "a::b::Two", "a::b::v1::Three", "a::b::Three", "Four", "Five", "Six"}));
  EXPECT_EQ(outline.specialised, Names{"a::b::Two"});
}

TEST(Outline, IsNotMisledByWhatOnlyLooksLikeADefinition) {
  const Outline outline = outline_of(R"source(
    // struct InComment {};
    /* #include "commented.hpp"
       struct InBlock {}; */
    #define MAKE \
      struct InMacro {
    #error don't
    struct Declared;
    struct Declared* make(struct Argument x) { struct Local {}; return '}' + 1'000; }
    const char* text = "struct InString {\"", *raw = R"x(" struct InRaw { )" )x";
    template <class Parameter> void f() {}
    struct Declared returned(int x = {}) noexcept { return {}; }
    struct Declared also_returned() noexcept { return {}; }
    bool operator<(Declared a, Declared b) { return a.x < b.x; }
    #  include <real.hpp>
    struct Real {};)source");
  EXPECT_EQ(outline.types, Names{"Real"});
  ASSERT_EQ(outline.includes.size(), 1U);
  EXPECT_EQ(outline.includes[0].name, "real.hpp");
}

TEST(Outline, AcceptsTextThatStopsAnywhere) {
  const std::string source =
      "#include \"a.hpp\"\nnamespace n { /*c*/ template <int N = ('\\'')> struct A<R\"(x)\"> : B {}; } }";
  for (std::size_t size = 0; size <= source.size(); ++size) {
    EXPECT_EQ(outline_of(source.substr(0, size)).includes.size(), size >= 16 ? 1U : 0U) << size;
  }
}

// What `xxhsum -H2` prints. The second has a leading zero.
TEST(Digest, IsXxh128In32Digits) {
  EXPECT_EQ(digest(""), "99aa06d3014798d86001c324468d497f");
  EXPECT_EQ(digest("abc"), "06b05ab6733a618578af5f94892f3950");
}

TEST(Headers, TheLibrarysAndTheBuildsAreEmbedded) {
  EXPECT_EQ(headers_for("bplg::Wiring::max_ports"), Names{"bplg/network/wiring.hpp"});
  EXPECT_EQ(headers_for("::probe::Add<1>"), Names{"runtime/operators/steps.hpp"});
}

TEST(Headers, EveryTypeInANameIsCoveredOnce) {
  add_operator_header("outer.hpp", "namespace a { template <class...> struct Outer { struct Member; }; }");
  add_operator_header("inner.hpp", "namespace b { struct Inner {}; enum class Mode { on }; }");
  add_operator_header("same_name.hpp", "namespace c { struct Inner {}; }");
  EXPECT_EQ(
      headers_for("a::Outer<const b::Inner*, 4ul, unsigned long, (b::Mode)0, b::Mode::on, true>::Member"),
      (Names{"outer.hpp", "inner.hpp"}));
  EXPECT_EQ(headers_for("c::Inner"), Names{"same_name.hpp"});
}

TEST(Headers, AnUnknownTypeGetsTheCMakeLine) {
  EXPECT_TRUE(test::fails_with<CompileError>([] { headers_for("probe::Add<mine::Policy>"); },
                                             {"mine::Policy", "bplg_add_operators("}));
  EXPECT_TRUE(test::fails_with<CompileError>([] { reachable_headers({"absent.hpp"}); },
                                             {"bplg_add_operators(YOUR_TARGET absent.hpp)"}));
  for (const char* name : {"{anonymous}::Mine", "(anonymous namespace)::Mine", "main()::<lambda(int)>"}) {
    EXPECT_TRUE(test::fails_with<CompileError>([&] { headers_for(name); }, {name, "struct in a header"}));
  }
}

TEST(Headers, OnlyWhatIsIncludedIsReachedAndDigested) {
  add_operator_header("include/deep/root.hpp",
                      "#include \"../side.hpp\"\n#include <deep/leaf.hpp>\n#include <cmath>");
  add_operator_header("include/side.hpp", "#include \"deep/root.hpp\"");
  add_operator_header("include/deep/leaf.hpp", "// 1");
  const Names root{"include/deep/root.hpp"};
  EXPECT_EQ(names_reached_from(root), (Names{root[0], "include/side.hpp", "include/deep/leaf.hpp"}));
  const std::string before = digest_of_headers(root);
  add_operator_header("unrelated.hpp", "");
  EXPECT_EQ(digest_of_headers(root), before);
  add_operator_header("include/deep/leaf.hpp", "// 2");
  EXPECT_NE(digest_of_headers(root), before);
}

TEST(Headers, TwoTargetsMayUseOneFileName) {
  register_headers("first", {{"ops.hpp", "#include \"base.hpp\"\nstruct First {};"}, {"base.hpp", "// 1"}});
  register_headers("second", {{"ops.hpp", "#include \"base.hpp\"\nstruct Second {};"}, {"base.hpp", "// 2"}});
  EXPECT_EQ(reachable_headers(headers_for("First")).at(1).text, "// 1");
  EXPECT_EQ(reachable_headers(headers_for("Second")).at(1).text, "// 2");
}

TEST(Headers, AFileIsAddedUnderItsNameAndABadOneIsRefused) {
  const test::TemporaryFolder folder;
  test::write_file(folder / "from_file.hpp", "\xEF\xBB\xBFstruct FromFile {};\r\n");
  add_operator_file(folder / "from_file.hpp");
  EXPECT_EQ(headers_for("FromFile"), Names{"from_file.hpp"});
  EXPECT_TRUE(
      test::fails_with<ArgumentError>([&] { add_operator_file(folder / "no.hpp"); }, {"no.hpp", "No such"}));
  EXPECT_TRUE(
      test::fails_with<ArgumentError>([] { add_operator_header("bplg/core/error.hpp", ""); }, {"own"}));
}

class Compiler : public testing::Test {
 protected:
  void SetUp() override {
    if (BPLG_HAS_CUDA == 0) GTEST_SKIP() << "built without CUDA";
  }

  static KernelSource applying(const std::string& step) {
    Names headers = headers_for(step);
    headers.push_back(headers_for("probe::Arguments").at(0));
    return {headers, "probe::apply<" + step + ">"};
  }

  static std::string error_for(const std::string& step) {
    try {
      compile_kernel(applying(step), 90);
    } catch (const CompileError& error) {
      return error.what();
    }
    return "no error";
  }

  test::TemporaryFolder folder;
  const test::ScopedVariable variable{"BPLG_CACHE_DIR", folder.path().string()};
};

TEST_F(Compiler, TheDiskCacheServesOnlyTheSameSourceAndArchitecture) {
  add_operator_header("twice.hpp", "struct Twice { int operator()(int x) const { return 2 * x; } };");
  const CompiledKernel first = compile_kernel(applying("Twice"), 90);
  EXPECT_FALSE(first.from_disk);
  EXPECT_EQ(first.cubin.substr(1, 3), "ELF");
  const CompiledKernel again = compile_kernel(applying("Twice"), 90);
  EXPECT_TRUE(again.from_disk);
  EXPECT_EQ(again.symbol, first.symbol);
  EXPECT_TRUE(again.cubin == first.cubin);

  EXPECT_FALSE(compile_kernel(applying("Twice"), 75).from_disk);
  add_operator_header("twice.hpp", "struct Twice { int operator()(int x) const { return x + x; } };");
  EXPECT_FALSE(compile_kernel(applying("Twice"), 90).from_disk);
}

TEST_F(Compiler, OneFileUnderTwoNamesIsCompiledOnce) {
  const char* base =
      "\xEF\xBB\xBF#pragma once\r\nstruct Shared { int operator()(int x) const { return -x; } };\r\n";
  register_headers("library", {{"lib/shared.hpp", base},
                               {"lib/user.hpp", "#include \"shared.hpp\"\nstruct User : Shared {};"}});
  register_headers("program", {{"shared.hpp", base}});
  KernelSource source = applying("User");
  source.headers.emplace_back("shared.hpp");
  EXPECT_TRUE(test::mentions(compile_kernel(source, 90).symbol, {"User"}));
}

TEST_F(Compiler, AnErrorStartsWithTheUsersFileAndLine) {
  add_operator_header("ops/broken.hpp",
                      "struct Broken {\n  int operator()(int x) const {\n    return x + typo;\n}};");
  const std::string message = error_for("Broken");
  EXPECT_TRUE(test::mentions(message.substr(0, message.find('\n')), {"ops/broken.hpp:3: error", "typo"}));
}

TEST_F(Compiler, AnIncludeThatIsNotEmbeddedGetsTheFix) {
  add_operator_header("needy.hpp", "\n#include <vector>\nstruct Needy {};");
  EXPECT_TRUE(test::mentions(error_for("Needy"), {"needy.hpp:2", "vector", "bplg_add_operators"}));
}

TEST_F(Compiler, AMissingOrForeignNvrtcIsAnErrorThatPasses) {
  const KernelSource source = applying("probe::Add<1>");
  test::write_file(folder / "text.so", "not a library");
  for (const std::string& file : Names{folder / "absent.so", folder / "text.so", "libm.so.6"}) {
    const test::ScopedVariable nvrtc("BPLG_NVRTC", file);
    EXPECT_TRUE(test::fails_with<DeviceError>([&] { compile_kernel(source, 90); }, {file, "BPLG_NVRTC"}));
  }
  EXPECT_FALSE(compile_kernel(source, 90).cubin.empty());
}

TEST_F(Compiler, AnUnfitDriverOrGpuIsNamed) {
  const KernelSource source = applying("probe::Add<1>");
  EXPECT_TRUE(test::fails_with<DeviceError>([&] { compile_kernel(source, 90, 11080); },
                                            {"11.8", "update the driver"}));
  EXPECT_TRUE(test::fails_with<DeviceError>([&] { compile_kernel(source, 990); }, {"sm_990", "Toolkit"}));
  EXPECT_TRUE(test::fails_with<DeviceError>([&] { compile_kernel(source, 61); }, {"sm_61", "sm_75"}));
}

TEST_F(Compiler, AnUnknownChipOfAKnownGenerationGetsThatGenerationsCode) {
  EXPECT_TRUE(compile_kernel(applying("probe::Add<1>"), 85).cubin ==
              compile_kernel(applying("probe::Add<1>"), 80).cubin);
}

}  // namespace
}  // namespace bplg::detail
