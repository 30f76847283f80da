// The printer on IR written for it. The answers are those of LLVM's language reference.
#include <bplg/runtime/opencl/printer.hpp>

#include <gmock/gmock.h>

#include "tests/opencl/application.hpp"

namespace bplg::test {
namespace {

using detail::text;

// %1 is the output.
std::string printed(const std::string& body, const std::string& head = "") {
  const std::string ir = head + "\ndefine spir_func void @bplg_entry(ptr %0, ptr %1) #0 {\n" + body + "\n}\n";
  return detail::opencl::print_kernel(ir, {1, 64, 1, {0}}, {}).text;
}

TEST(OpenclPrinter, RefusesWhatItDoesNotUnderstand) {
  const std::pair<const char*, const char*> cases[] = {
      {"  %3 = atomicrmw add ptr %1, i32 1 seq_cst", "instruction atomicrmw"},
      {"  %3 = load volatile i32, ptr %1, align 4", "\"volatile\""},
      {"  %3 = add novel i32 1, 2", "\"novel\""},
      {"  %3 = add i32 1, 2, 3", "\",\""},
      {"  %3 = add i32 1,", "ends early"},
      {"  %3 = load i65, ptr %1, align 16", "\"i65\""},
      {"  %3 = add i128 1, 2", "add on an integer of over 64 bits"},
      {"  %3 = lshr i128 1, %9", "lshr on an integer of over 64 bits"},
      {"  %3 = call i128 @llvm.bswap.i128(i128 1)", "over 64 bits"},
      {"  %3 = load half, ptr %1, align 2", "\"half\""},
      {"  %3 = load i7, ptr %1, align 1", "7 bits in memory"},
      {"  %3 = fadd float 1.0, 0xK4000", "constant 0xK4000"},
      {"  %3 = call i32 @mystery(i32 1)", "call of mystery"},
      {"  call void @llvm.memmove.p0.p0.i64(ptr %1, ptr %1, i64 %9, i1 false)", "memmove whose length"},
      {"  %3 = call float @llvm.novel.f32(float 1.0)", "intrinsic llvm.novel"},
      {"  %3 = load i32, ptr @counter, align 4", "@counter"},
      {"  %3 = load ptr, ptr @pointers, align 8", "holds a pointer"},
      {"  %3 = extractelement <2 x i32> zeroinitializer, i32 %9", "at run time"},
      {"  %3 = alloca i32, i32 %9, align 4", "\"i32\""},
      {"  %3 = alloca i32, align 4\n  store ptr %3, ptr %1, align 8", "__private pointer that escapes"},
      {"  %3 = ptrtoint ptr @bplg_shared to i64", "__local pointer that escapes"},
      {"  %3 = select i1 true, ptr %1, ptr @bplg_shared", "either __global or __local"},
      {"  %3 = icmp eq ptr %1, @bplg_shared", "comparison of a __global pointer"},
      // The origin comes later in the text than the use.
      {"  br label %3\n3:\n  %4 = phi ptr [ null, %2 ], [ %5, %3 ]\n  store ptr %4, ptr %1, align 8\n"
       "  %5 = getelementptr i8, ptr @bplg_shared, i64 4\n  br label %3",
       "__local pointer that escapes"}};
  const std::string globals = "@counter = global i32 0\n@pointers = constant [1 x ptr] [ptr @bplg_shared]";
  for (const auto& [body, words] : cases) {
    const auto print = [&, &body = body] { printed(body, globals); };
    EXPECT_THAT(print, testing::ThrowsMessage<CompileError>(testing::HasSubstr(words))) << body;
  }
}

class PrintedKernels : public Application {
 protected:
  std::vector<cl_ulong> run(const std::string& source, std::size_t results) {
    const char* code = source.c_str();
    cl_program program =
        own(clCreateProgramWithSource(context, 1, &code, nullptr, nullptr), clReleaseProgram);
    EXPECT_EQ(clBuildProgram(program, 1, &id, "-w -cl-std=CL1.2", nullptr, nullptr), CL_SUCCESS) << source;
    cl_kernel kernel = own(clCreateKernel(program, detail::opencl::entry_name, nullptr), clReleaseKernel);
    cl_mem out = buffer_of(std::vector<cl_ulong>(results));
    const std::size_t one = 1;
    clSetKernelArg(kernel, 0, sizeof one, &one);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &out);
    EXPECT_EQ(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr), CL_SUCCESS);
    return read<cl_ulong>(out, results);
  }
};

TEST_F(PrintedKernels, ComputeWhatLlvmDefines) {
  struct Case {
    const char *type, *instruction;
    cl_ulong bits;
  };
  // clang-format off
  const Case cases[] = {
      {"i8", "add i8 200, 100", 44}, {"i16", "mul i16 -1, -1", 1}, {"i1", "add i1 true, true", 0},
      {"i33", "sub i33 0, 1", 0x1ffffffff}, {"i8", "sdiv i8 -7, 2", 0xfd}, {"i64", "srem i64 -7, 2", ~0ULL},
      {"i8", "udiv i8 -7, 2", 124}, {"i32", "urem i32 -1, 10", 5}, {"i24", "ashr i24 -256, 4", 0xfffff0},
      {"i16", "lshr i16 -256, 4", 0xff0}, {"i5", "shl i5 7, 3", 24}, {"i64", "sext i1 true to i64", ~0ULL},
      {"i32", "sext i3 -2 to i32", 0xfffffffe}, {"i1", "trunc i32 2 to i1", 0}, {"i64", "zext i8 -1 to i64", 255},
      {"i1", "icmp slt i8 -1, 0", 1}, {"i1", "icmp ult i8 -1, 0", 0}, {"i1", "icmp sgt i1 false, true", 1},
      {"i8", "fptosi float -3.750000e+00 to i8", 0xfd}, {"i32", "fptoui float 0x41E6000000000000 to i32", 0xb0000000},
      {"float", "sitofp i8 -2 to float", 0xc0000000}, {"float", "uitofp i8 -128 to float", 0x43000000},
      {"float", "fneg float 0.000000e+00", 0x80000000}, {"float", "frem float 7.000000e+00, 4.000000e+00", 0x40400000},
      {"i1", "fcmp ult float 0x7FF8000000000000, 1.000000e+00", 1}, {"i1", "fcmp olt float 0x7FF8000000000000, 1.000000e+00", 0},
      {"i1", "fcmp one float 0x7FF8000000000000, 1.000000e+00", 0}, {"i1", "fcmp ueq float 0x7FF8000000000000, 1.000000e+00", 1},
      {"i1", "fcmp ord float 2.000000e+00, 1.000000e+00", 1}, {"i1", "fcmp uge float 1.000000e+00, 2.000000e+00", 0},
      {"i64", "bitcast <2 x float> <float 1.000000e+00, float -2.000000e+00> to i64", 0xc00000003f800000},
      {"i4", "bitcast <4 x i1> <i1 true, i1 false, i1 true, i1 true> to i4", 13},
      {"i16", "extractelement <4 x i16> bitcast (i64 1234605616436508552 to <4 x i16>), i32 2", 0x3344},
      {"i8", "call i8 @llvm.smax.i8(i8 -1, i8 1)", 1}, {"i8", "call i8 @llvm.umax.i8(i8 -1, i8 1)", 255},
      {"i8", "call i8 @llvm.abs.i8(i8 -128, i1 false)", 128}, {"i8", "call i8 @llvm.scmp.i8.i32(i32 -1, i32 1)", 255},
      {"i8", "call i8 @llvm.uadd.sat.i8(i8 200, i8 100)", 255}, {"i32", "call i32 @llvm.usub.sat.i32(i32 1, i32 2)", 0},
      {"i16", "call i16 @llvm.sadd.sat.i16(i16 30000, i16 10000)", 0x7fff}, {"i8", "call i8 @llvm.sadd.sat.i8(i8 -3, i8 1)", 0xfe},
      {"i32", "call i32 @llvm.ssub.sat.i32(i32 -2, i32 2147483647)", 0x80000000}, {"i40", "call i40 @llvm.ssub.sat.i40(i40 5, i40 7)", 0xfffffffffe},
      {"float", "call float @llvm.ldexp.f32.i32(float 3.000000e+00, i32 -1)", 0x3fc00000},
      {"i16", "call i16 @llvm.ctlz.i16(i16 1, i1 false)", 15}, {"i16", "call i16 @llvm.cttz.i16(i16 0, i1 false)", 16},
      {"i64", "call i64 @llvm.cttz.i64(i64 48, i1 true)", 4}, {"i8", "call i8 @llvm.fshl.i8(i8 -1, i8 0, i8 15)", 128},
      {"i8", "call i8 @llvm.fshr.i8(i8 -1, i8 0, i8 15)", 254}, {"i8", "call i8 @llvm.fshr.i8(i8 0, i8 -1, i8 8)", 255},
      {"i5", "call i5 @llvm.bitreverse.i5(i5 3)", 24}, {"i32", "call i32 @llvm.bswap.i32(i32 305419896)", 0x78563412},
      {"i1", "call i1 @llvm.is.fpclass.f32(float -0.000000e+00, i32 32)", 1}, {"i1", "call i1 @llvm.is.fpclass.f32(float 0.000000e+00, i32 959)", 0},
      {"i1", "call i1 @llvm.is.fpclass.f32(float 0x7FF0000000000000, i32 516)", 1},
      {"i1", "call i1 @llvm.is.fpclass.f32(float 0x7FF8000000000000, i32 3)", 1},
      {"float", "call float @llvm.maxnum.f32(float 0x7FF8000000000000, float 1.000000e+00)", 0x3f800000},
      {"i24", "load i24, ptr getelementptr (i8, ptr @table, i64 5), align 1", 0x5c420a},
      {"i16", "load i16, ptr getelementptr (%pair, ptr @table, i64 0, i32 1), align 2", 0xfffe}};
  // clang-format on
  std::string body;
  for (std::size_t i = 0; i < std::size(cases); ++i) {
    const std::size_t v = 10 * (i + 1);
    const std::string type = cases[i].type;
    const std::string bits = type == "float" ? "i32" : type;
    body += text("  %", v, " = ", cases[i].instruction, "\n  %", v + 1, " = bitcast ", type, " %", v, " to ",
                 bits, "\n  %", v + 2, " = zext ", bits, " %", v + 1, " to i64\n  %", v + 3,
                 " = getelementptr i64, ptr %1, i32 ", i, "\n  store i64 %", v + 2, ", ptr %", v + 3,
                 ", align 4\n");
  }
  const std::string head =
      "%pair = type { i8, i16, [4 x i8] }\n"
      "@table = internal constant %pair { i8 1, i16 -2, [4 x i8] c\"A\\0AB\\\\\" }, align 2";
  const std::vector<cl_ulong> results = run(printed(body + "  ret void", head), std::size(cases));
  for (std::size_t i = 0; i < results.size(); ++i)
    EXPECT_EQ(results[i], cases[i].bits) << cases[i].instruction;
}

TEST_F(PrintedKernels, TellOfOverflow) {
  const std::tuple<const char*, int, int, bool> cases[] = {
      {"uadd", 200, 56, true}, {"uadd", 200, 55, false},   {"usub", 1, 2, true},    {"usub", 2, 2, false},
      {"sadd", 100, 28, true}, {"sadd", -100, -28, false}, {"ssub", 0, -128, true}, {"ssub", -1, -128, false},
      {"umul", 16, 16, true},  {"umul", 15, 17, false},    {"umul", 0, 9, false}};
  std::string body;
  std::vector<cl_ulong> expected;
  for (const auto& [name, a, b, overflows] : cases) {
    const std::size_t v = 10 * (expected.size() + 1);
    body += text("  %", v, " = call { i8, i1 } @llvm.", name, ".with.overflow.i8(i8 ", a, ", i8 ", b,
                 ")\n  %", v + 1, " = extractvalue { i8, i1 } %", v, ", 1\n  %", v + 2, " = zext i1 %", v + 1,
                 " to i64\n  %", v + 3, " = getelementptr i64, ptr %1, i32 ", expected.size(),
                 "\n  store i64 %", v + 2, ", ptr %", v + 3, ", align 8\n");
    expected.push_back(overflows ? 1 : 0);
  }
  EXPECT_EQ(run(printed(body + "  ret void"), expected.size()), expected);
}

TEST_F(PrintedKernels, TakeWideIntegersApart) {
  const std::string body = R"(  %3 = zext i40 78187493530 to i128
  %4 = shl i128 %3, 52
  %5 = xor i128 %4, -18446744073709551617
  store i128 %5, ptr %1, align 8
  %6 = load i96, ptr %1, align 8
  %7 = lshr i96 %6, 60
  %8 = trunc i96 %7 to i64
  %9 = icmp ne i96 %6, 0
  %10 = icmp eq i128 %4, 9916926379469832192
  %11 = xor i1 %9, %10
  %12 = select i1 %11, i64 %8, i64 0
  %13 = getelementptr i8, ptr %1, i64 16
  store i64 %12, ptr %13, align 8
  ret void)";
  // 0x123456789a << 52, with all its bits flipped but bit 64. Its lower half is the constant of %10.
  EXPECT_THAT(run(printed(body), 3),
              testing::ElementsAre(0x765fffffffffffff, 0xfffffffffedcba99, 0xfedcba997));
}

TEST_F(PrintedKernels, AssignThePhiNodesOfABlockAtOnce) {
  const std::string swaps_thrice = R"(  br label %3
3:                ; preds = %3, %2
  %4 = phi i64 [ 1, %2 ], [ %5, %3 ]
  %5 = phi i64 [ 2, %2 ], [ %4, %3 ]
  %6 = phi i32 [ 0, %2 ], [ %7, %3 ]
  %7 = add nuw i32 %6, 1
  switch i32 %6, label %3 [
    i32 3, label %8
  ]
8:
  %9 = insertelement <2 x i64> poison, i64 %4, i64 1
  %10 = insertelement <2 x i64> %9, i64 %5, i64 0
  %11 = shufflevector <2 x i64> %10, <2 x i64> splat (i64 7), <3 x i32> <i32 1, i32 0, i32 3>
  store <3 x i64> %11, ptr %1, align 32, !tbaa !4
  ret void)";
  EXPECT_THAT(run(printed(swaps_thrice), 4), testing::ElementsAre(2, 1, 7, 0));
}

}  // namespace
}  // namespace bplg::test
