// bplg._core: the library's functions on ready arrays. Arguments, promotion and allocation are in Python.
#include <bplg/plan/overlap.hpp>
#include <bplg/runtime/caches.hpp>
#include <bplg/runtime/config.hpp>
#include <bplg/runtime/context.hpp>
#include <bplg/runtime/gpu_info.hpp>
#include <bplg/runtime/opencl/clang.hpp>

#include <nanobind/stl/string_view.h>

#include <cstring>

#include "python/binding/offer.hpp"

namespace bplg::python {
namespace {

void raise_as(const char* name, const Error& error) {
  // A message may hold a file's name, which need not be UTF-8.
  const nb::object message =
      nb::steal(PyUnicode_DecodeUTF8(error.what(), std::strlen(error.what()), "replace"));
  PyErr_SetObject(nb::module_::import_("bplg._errors").attr(name).ptr(), message.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const MemoryError& error) {
    PyErr_SetString(PyExc_MemoryError, error.what());
  } catch (const ArgumentError& error) {
    raise_as("ArgumentError", error);
  } catch (const PolicyError& error) {
    raise_as("PolicyError", error);
  } catch (const DeviceError& error) {
    raise_as("DeviceError", error);
  } catch (const CompileError& error) {
    raise_as("CompileError", error);
  } catch (const Error& error) {
    raise_as("Error", error);
  }
}

void bind_runtime(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> without_gil;
  module.attr("version") = BPLG_VERSION;
  module.attr("max_rank") = max_rank;
  module.def("gpu_count", &gpu_count, without_gil);
  module.def("gpu_name", &gpu_name, without_gil);
  module.def("why_no_gpu", &why_no_gpu, without_gil);
  module.def("opencl_count", &opencl_count, without_gil);
  module.def("opencl_name", &opencl_name, without_gil);
  module.def("why_no_opencl", &why_no_opencl, without_gil);
  module.def("opencl_index", [](std::uintptr_t queue) { return device_of_queue(queue).index(); });
  module.def("offer_clang", [](const nb::bytes& path) {
    detail::opencl::offer_clang({path.c_str(), path.size()});
  });
  module.def("use_config", [](const nb::bytes& path) { use_config({path.c_str(), path.size()}); });
  module.def("clear_caches", &clear_caches, without_gil);
  module.def("clear_disk_cache", &clear_disk_cache, without_gil);
  module.def("set_cache_limit", &set_cache_limit, without_gil);
  module.def("cache_limit", &cache_limit);
  module.def("cache_bytes", &cache_bytes, without_gil);
  module.def(
      "synchronize", [](int device) { detail::synchronize(device, nullptr); }, without_gil);
  module.def("allocate", [](const std::vector<Size>& shape, std::string_view type, int device) {
    return allocate(shape, type, device_numbered(device));
  });
  module.def("can_overwrite", [](nb::handle source) {
    const Array array(source);
    return array.writable() && !detail::may_overlap_itself(array.input());
  });
}

}  // namespace

}  // namespace bplg::python

NB_MODULE(_core, module) {  // NOLINT(readability-identifier-naming)
  nanobind::register_exception_translator(bplg::python::translate);
  bplg::python::bind_runtime(module);
  bplg::python::bind_kept_plans(module);
  bplg::python::bind_transforms(module);
  bplg::python::bind_families(module);
  bplg::python::bind_solvers(module);
  bplg::python::bind_image(module);
  bplg::python::bind_xla(module);
}
