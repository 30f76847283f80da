// ducc0, through its Python package. The interpreter runs in this process, so that ducc0 works on the same
// memory as the others and takes turns with them.
#include <bplg/runtime/symbols.hpp>

#include <cstdlib>

#include "bench/cpu/peers.hpp"

#ifndef BPLG_PYTHON_LIBRARY
#define BPLG_PYTHON_LIBRARY ""
#define BPLG_PYTHON_HOME ""
#define BPLG_PYTHON_PATH ""
#endif

namespace bplg::bench {
namespace {

constexpr const char* prelude = R"(
import ctypes, functools, ducc0, numpy

def array(address, size, dtype, shape):
    return numpy.frombuffer((ctypes.c_char * size).from_address(address), dtype).reshape(shape)

def plan(family, axes, x, y):
    function, options = {
        "fft": (ducc0.fft.c2c, {}),
        "rfft": (ducc0.fft.r2c, {}),
        "dht": (ducc0.fft.genuine_fht if axes > 1 else ducc0.fft.separable_fht, {}),
        "dct2": (ducc0.fft.dct, {"type": 2}),
        "dct4": (ducc0.fft.dct, {"type": 4}),
        "dst2": (ducc0.fft.dst, {"type": 2}),
    }[family.split("-")[0]]
    return functools.partial(function, x, axes=tuple(range(1, axes + 1)), out=y, nthreads=1, **options)
)";

// The few functions of Python's stable ABI that it takes, with void* for an object.
class Python {
 public:
  Python() {
    detail::SymbolResolver library{detail::open_library(BPLG_PYTHON_LIBRARY, RTLD_GLOBAL)};
    if (library.library == nullptr) detail::fail<Error>("cannot load Python: ", detail::last_loader_error());
    void (*initialize)(int) = nullptr;
    void* (*new_dict)() = nullptr;
    library.resolve("Py_InitializeEx", initialize);
    library.resolve("PyDict_New", new_dict);
    library.resolve("Py_CompileString", compile_);
    library.resolve("PyEval_EvalCode", evaluate_);
    library.resolve("PyObject_CallObject", call_);
    library.resolve("PyUnicode_AsUTF8AndSize", utf8_);
    library.resolve("PyErr_Print", print_error_);
    library.resolve("Py_DecRef", release_);
    if (library.missing != nullptr) detail::fail<Error>(BPLG_PYTHON_LIBRARY, " lacks ", library.missing);
    setenv("PYTHONHOME", BPLG_PYTHON_HOME, 1);
    setenv("PYTHONPATH", BPLG_PYTHON_PATH, 1);
    setenv("OPENBLAS_NUM_THREADS", "1", 1);  // NumPy's would start a pool that spins
    initialize(0);
    globals_ = new_dict();
    run(prelude, statements);
  }

  std::shared_ptr<void> value_of(const std::string& source) const { return run(source, expression); }
  std::string text_of(const std::string& source) const { return utf8_(value_of(source).get(), nullptr); }
  void call(void* function) const { release_(checked(call_(function, nullptr))); }

 private:
  static constexpr int statements = 257, expression = 258;  // Py_file_input, Py_eval_input

  void* checked(void* result) const {
    if (result != nullptr) return result;
    print_error_();
    detail::fail<Error>("ducc0's Python raised the exception above");
  }

  std::shared_ptr<void> run(const std::string& source, int kind) const {
    const std::shared_ptr<void> code(checked(compile_(source.c_str(), "bench_cpu", kind)), release_);
    return {checked(evaluate_(code.get(), globals_, globals_)), release_};
  }

  void* (*compile_)(const char*, const char*, int) = nullptr;
  void* (*evaluate_)(void*, void*, void*) = nullptr;
  void* (*call_)(void*, void*) = nullptr;
  const char* (*utf8_)(void*, std::ptrdiff_t*) = nullptr;
  void (*print_error_)() = nullptr;
  void (*release_)(void*) = nullptr;
  void* globals_ = nullptr;
};

const Python& python() {
  static const Python instance;
  return instance;
}

std::string array_source(const Data& data) {
  std::string lengths;
  for (const Size length : data.shape()) lengths += detail::text(length, ',');
  return detail::text("array(", reinterpret_cast<std::uintptr_t>(data.data()), ", ", data.bytes(), ", '",
                      name_of(data.type()), "', (", lengths, "))");
}

std::function<void()> with_ducc(const Problem& problem, const Data& in, const Data& out) {
  const auto function = python().value_of(detail::text("plan('", problem.name("").family, "', ", problem.axes,
                                                       ", ", array_source(in), ", ", array_source(out), ')'));
  return [function, in, out] { python().call(function.get()); };
}

// A call through Python costs a microsecond or two, which would count against ducc0 in a smaller problem.
bool offers(const Problem& problem) { return checking() || detail::checked_count(problem.shape) >= 8192; }

}  // namespace

std::optional<Peer> ducc_peer() {
  if (std::string_view(BPLG_PYTHON_LIBRARY).empty()) return {};
  return Peer{"ducc0", "ducc0 " + python().text_of("ducc0.__version__"), offers, with_ducc};
}

}  // namespace bplg::bench
