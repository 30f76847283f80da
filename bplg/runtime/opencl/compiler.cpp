// The headers come from the registry alone, so the cache key covers everything that the result depends on.
#include <bplg/runtime/opencl/compiler.hpp>

#include <bplg/core/error.hpp>
#include <bplg/runtime/headers.hpp>
#include <bplg/runtime/jit/disk_cache.hpp>
#include <bplg/runtime/jit/source_scan.hpp>
#include <bplg/runtime/opencl/clang.hpp>
#include <bplg/runtime/system.hpp>

#include <algorithm>
#include <array>
#include <iomanip>

namespace bplg::detail::opencl {
namespace {

constexpr const char* first_header = "bplg/gpu/kernels/opencl.hpp";
constexpr std::size_t largest_ir = std::size_t{256} << 20;

// clang-format off
constexpr std::array fixed_options{
    "-x", "c++", "-std=c++17", "-target", "spir64", "-O2", "-S", "-emit-llvm", "-nostdinc", "--no-default-config",
    "-w", "-fno-exceptions", "-fno-rtti", "-fno-math-errno", "-fno-strict-aliasing", "-ffp-contract=on",
    // Operators hide their host-only parts from NVRTC by this name.
    "-DBPLG_OPENCL", "-D__CUDACC_RTC__",
    // A barrier must stay where all threads meet it.
    "-fconvergent-functions",
    // Clang sees one address space, and merges accesses that belong to two. So all is inlined at once, which puts
    // the kernel's words and its closures in registers before that can happen.
    "-mllvm", "-force-attribute=alwaysinline", "-mllvm", "-simplifycfg-sink-common=false",
    // The closed form of a loop's sum would take an integer of 65 bits.
    "-mllvm", "-replexitval=never",
    // Plain instructions. Vectors are the driver's business.
    "-fno-jump-tables", "-fno-vectorize", "-fno-slp-vectorize", "-fno-builtin", "-fdiscard-value-names"};
// clang-format on

// A header's name may be any path, so its file has a number instead, and #line restores the name in messages.
std::string with_numbered_includes(std::string source, const std::vector<ResolvedHeader>& headers) {
  const std::vector<Include> includes = outline_of(source).includes;
  for (auto include = includes.rbegin(); include != includes.rend(); ++include) {
    const auto found = std::find_if(headers.begin(), headers.end(), [&](const ResolvedHeader& header) {
      return header.name == include->name;
    });
    if (found != headers.end())
      source.replace(include->offset, include->name.size() + 2, text('"', found - headers.begin(), ".hpp\""));
  }
  return source;
}

std::string first_error(const std::string& log) {
  const std::size_t at = log.find("error: ");
  if (at == std::string::npos) return "Clang stopped without a result";
  const std::size_t start = log.rfind('\n', at) + 1;
  std::string line = log.substr(start, log.find('\n', at) - start);
  if (line.find("file not found") != std::string::npos)
    line += "; list your own headers in bplg_add_operators, and include no standard header";
  return line;
}

std::string compile_to_ir(const std::string& program, const std::vector<ResolvedHeader>& headers) {
  const Clang clang = Clang::find();
  const WorkFolder folder;
  clang.checked_version(folder);
  const auto write = [&](const std::string& file, const std::string& name, const std::string& contents) {
    folder.write(file, text("#line 1 ", std::quoted(name), '\n', with_numbered_includes(contents, headers)));
  };
  for (std::size_t i = 0; i < headers.size(); ++i) write(text(i, ".hpp"), headers[i].name, headers[i].text);
  write("kernel.cpp", "bplg_kernel.cpp", program);

  std::vector<std::string> arguments(fixed_options.begin(), fixed_options.end());
  arguments.insert(arguments.end(), {folder / "kernel.cpp", "-o", folder / "kernel.ll"});
  const std::string log = clang.run(arguments, folder);
  std::optional<std::string> ir = read_file(folder / "kernel.ll", largest_ir);
  if (!ir) fail<CompileError>("a kernel does not compile: ", first_error(log), '\n', log);
  return ir->substr(0, ir->find("\n!0 = "));  // without the metadata, which is most of it
}

}  // namespace

std::string entry_source(const KernelSource& source, const KernelShape& shape) {
  std::string program = text("#include <", first_header, ">\n");
  for (const std::string& header : source.headers) program += text("#include <", header, ">\n");
  std::string words, parameters, buffers;
  for (const int word : shape.address_words) {
    words += text(", ", word);
    parameters += text(", char* buffer", word);
    buffers += text(", buffer", word);
  }
  return text(program, "extern \"C\" void ", entry_name, "(const unsigned long long* __restrict words",
              parameters, ") {\n  opencl::enter<", shape.words, words, ">(", source.instantiation, ", words",
              buffers, ");\n}\n");
}

PrintedKernel compile_kernel(const KernelSource& source, const KernelShape& shape, const Dialect& dialect) {
  const std::string program = entry_source(source, shape);
  std::vector<std::string> names = source.headers;
  names.emplace_back(first_header);
  // Any Clang's result will do, unless the user asks for one.
  const std::string compiler = environment_variable("BPLG_CLANG").empty() ? "" : Clang::find().identity;
  const auto key_now = [&] {
    std::string key = text("bplg ", BPLG_VERSION, "\nclang ", compiler, '\n');
    for (const char* option : fixed_options) key += text(' ', option);
    return text(key, '\n', digest_of_headers(names), '\n', program);
  };
  const std::string key = key_now();
  if (const auto entry = find_on_disk(key)) return print_kernel(*entry, shape, dialect);

  try {
    const std::string ir = compile_to_ir(program, reachable_headers(names));
    PrintedKernel kernel = print_kernel(ir, shape, dialect);
    // Another thread may have replaced a header meanwhile.
    if (key_now() == key) store_on_disk(key, ir);
    return kernel;
  } catch (const CompileError& error) {
    fail<CompileError>(error.what(), "\nThe kernel: ", source.instantiation);
  }
}

}  // namespace bplg::detail::opencl
