// The headers are those embedded in this module, so the cache key covers everything that the result depends
// on.
#include "python/binding/cpu_compiler.hpp"

#include <bplg/core/immortal.hpp>
#include <bplg/cpu/simd/isa.hpp>
#include <bplg/runtime/fork.hpp>
#include <bplg/runtime/jit/digest.hpp>
#include <bplg/runtime/jit/disk_cache.hpp>
#include <bplg/runtime/jit/embedded.hpp>
#include <bplg/runtime/jit/process.hpp>
#include <bplg/runtime/system.hpp>

#include <dlfcn.h>

#include <future>
#include <map>

namespace bplg::python {
namespace {

using detail::Compiler;
using detail::fail;
using detail::text;
using detail::WorkFolder;

constexpr std::size_t largest_library = std::size_t{256} << 20;

struct Headers {
  detail::EmbeddedFiles files = detail::builtin_headers();
  std::string digest;

  Headers() {
    for (const detail::EmbeddedFile& file : detail::cpu_headers()) files.push_back(file);
    for (const detail::EmbeddedFile& file : files) digest += detail::digest(file.text);
    digest = detail::digest(digest);
  }
};

struct Loaded {
  detail::ForkSafeMutex mutex;
  std::map<std::string, CompiledLoops> by_key;
};

Compiler find_compiler() {
  if (const std::string chosen = detail::environment_variable("BPLG_CXX"); !chosen.empty()) {
    if (auto program = Compiler::named(chosen)) return *program;
    fail<DeviceError>("BPLG_CXX names ", chosen, ", which is not a program; correct or unset it");
  }
  for (const char* name : {"c++", "g++", "clang++"}) {
    if (auto program = Compiler::named(name)) return *program;
  }
  fail<DeviceError>(
      "cannot find a C++ compiler, which an operator written in Python needs on the CPU; install GCC 12 or "
      "Clang 14 or newer (Debian's g++), or name one in BPLG_CXX. A GPU needs none");
}

std::vector<std::string> options_for(detail::cpu::Isa isa) {
  using detail::cpu::Isa;
  std::vector<std::string> options{"-std=c++17", "-O2",   "-DNDEBUG",  "-fno-math-errno",
                                   "-shared",    "-fPIC", "-s",        "-fvisibility=hidden",
                                   "-w",         "-pipe", "-Wno-psabi"};
#if defined(_GLIBCXX_USE_CXX11_ABI)
  options.push_back(text("-D_GLIBCXX_USE_CXX11_ABI=", _GLIBCXX_USE_CXX11_ABI));
#endif
  if (isa != Isa::baseline) options.emplace_back("-DBPLG_WITHOUT_SSE2");
  if (isa != Isa::avx512) options.emplace_back("-DBPLG_WITHOUT_AVX512");
  return options;
}

// The loops read a Step, so both sides must lay it out alike.
std::string with_entry(const std::string& program) {
  return text(
      "#include <python/binding/compiled_loops.hpp>\n", program,
      "static_assert(sizeof(bplg::detail::Step) == ", sizeof(detail::Step),
      ", \"bplg was built with another C++ standard library; name a compiler for that one in BPLG_CXX\");\n"
      "extern \"C\" __attribute__((visibility(\"default\"))) "
      "void bplg_fill(bplg::python::CompiledLoops& loops) { fill(loops); }\n");
}

std::string compile(const std::string& source, std::vector<std::string> arguments) {
  const Compiler compiler = find_compiler();
  const WorkFolder folder;
  for (const detail::EmbeddedFile& file : detail::immortal<Headers>().files)
    folder.write(file.name, file.text);
  folder.write("operator.cpp", source);
  arguments.insert(arguments.end(),
                   {"-I", folder / "", folder / "operator.cpp", "-o", folder / "operator.so"});
  const Compiler::Outcome outcome = compiler.run(arguments, folder);
  std::optional<std::string> library = detail::read_file(folder / "operator.so", largest_library);
  if (outcome.failed || !library) {
    constexpr std::size_t most_shown = 4000;
    fail<CompileError>(compiler.path, " cannot compile an operator; it must be GCC 12 or Clang 14 or newer, ",
                       "or else name one in BPLG_CXX\n", outcome.log.substr(0, most_shown));
  }
  return *library;
}

// From a private copy of bytes that have been checked, which nobody can swap.
std::optional<CompiledLoops> load(const std::string& library) {
  const WorkFolder folder;
  folder.write("operator.so", library);
  void* const handle = dlopen((folder / "operator.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = handle != nullptr ? dlsym(handle, "bplg_fill") : nullptr;
  if (entry == nullptr) return std::nullopt;
  CompiledLoops loops;
  reinterpret_cast<void (*)(CompiledLoops&)>(entry)(loops);
  return loops;
}

CompiledLoops load_or_compile(const std::string& key, const std::string& source,
                              const std::vector<std::string>& options) {
  // Another machine that shares the folder may have newer system libraries.
  if (const auto stored = detail::find_on_disk(key)) {
    if (const auto loops = load(*stored)) return *loops;
  }
  const std::string library = compile(source, options);
  const auto loops = load(library);
  if (!loops) {
    fail<DeviceError>("cannot load a compiled operator: ", dlerror(),
                      "; set TMPDIR to a folder that allows programs, or BPLG_CXX to this system's compiler");
  }
  detail::store_on_disk(key, library);
  return *loops;
}

CompiledLoops loops_of(const std::string& program) {
  const detail::cpu::Isa isa = detail::cpu::chosen_isa();
  const std::vector<std::string> options = options_for(isa);
  const std::string source = with_entry(program);
  // Any compiler's result will do, unless the user asks for one.
  const std::string compiler =
      detail::environment_variable("BPLG_CXX").empty() ? "" : find_compiler().identity;
  std::string key = text("bplg ", BPLG_VERSION, '\n', name_of(isa), ' ', compiler, '\n');
  for (const std::string& option : options) key += text(' ', option);
  key += text('\n', detail::immortal<Headers>().digest, '\n', source);

  auto& loaded = detail::immortal<Loaded>();
  {
    const std::lock_guard lock(loaded.mutex);
    if (const auto found = loaded.by_key.find(key); found != loaded.by_key.end()) return found->second;
  }
  const CompiledLoops loops = load_or_compile(key, source, options);
  const std::lock_guard lock(loaded.mutex);
  return loaded.by_key.emplace(key, loops).first->second;
}

}  // namespace

std::vector<CompiledLoops> compile_for_cpu(const std::vector<std::string>& programs) {
  std::map<std::string, std::shared_future<CompiledLoops>> jobs;
  for (const std::string& program : programs) {
    const auto when = jobs.empty() ? std::launch::deferred : std::launch::async;
    if (jobs.count(program) == 0) jobs[program] = std::async(when, loops_of, program);
  }
  std::vector<CompiledLoops> all;
  for (const std::string& program : programs) all.push_back(jobs[program].get());
  return all;
}

}  // namespace bplg::python
