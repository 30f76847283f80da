#include "python/binding/xla.hpp"

#include <bplg/plan/context.hpp>

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <nlohmann/json.hpp>

#include <map>

#include "python/binding/xla_abi.hpp"

namespace bplg::python {

class XlaArguments {
 public:
  XlaArguments(std::vector<OutputView> arrays, std::ptrdiff_t inputs, const nlohmann::json& settings)
      : arrays_(std::move(arrays)), inputs_(inputs), settings_(settings) {}

  std::vector<InputView> all_inputs() const { return {arrays_.begin(), arrays_.begin() + inputs_}; }
  std::vector<OutputView> all_outputs() const { return {arrays_.begin() + inputs_, arrays_.end()}; }
  const OutputView& next_array() { return arrays_.at(arrays_taken_++); }
  const nlohmann::json& next_setting() { return settings_.at(settings_taken_++); }

 private:
  std::vector<OutputView> arrays_;  // the inputs, then the outputs
  std::ptrdiff_t inputs_;
  const nlohmann::json& settings_;
  std::size_t arrays_taken_ = 0, settings_taken_ = 0;
};

template <class T>
T next(XlaArguments& arguments) {
  if constexpr (std::is_base_of_v<InputView, T> || std::is_same_v<T, ArrayOrScalar>) {
    return arguments.next_array();
  } else if constexpr (std::is_same_v<T, std::vector<InputView>>) {
    return arguments.all_inputs();
  } else if constexpr (std::is_same_v<T, std::vector<OutputView>>) {
    return arguments.all_outputs();
  } else {
    return arguments.next_setting().get<T>();
  }
}

template InputView next(XlaArguments&);
template OutputView next(XlaArguments&);
template ArrayOrScalar next(XlaArguments&);
template std::vector<InputView> next(XlaArguments&);
template std::vector<OutputView> next(XlaArguments&);
template bool next(XlaArguments&);
template int next(XlaArguments&);
template double next(XlaArguments&);
template std::uint64_t next(XlaArguments&);
template std::string next(XlaArguments&);
template std::vector<std::uint64_t> next(XlaArguments&);
template std::vector<AxisOfBox> next(XlaArguments&);

namespace {

using detail::fail;

// Filled while the module is imported, and only read from then on.
auto& functions() {
  static std::map<std::string, std::function<void(const Call&, XlaArguments&)>> by_name;
  return by_name;
}

void run_described(std::string_view description, Call& call, std::vector<OutputView> arrays,
                   std::ptrdiff_t inputs) {
  const nlohmann::json parts = nlohmann::json::parse(description);
  parts.at(1).get_to(call.options.axes);
  parts.at(2).get_to(call.options.run.threads);
  XlaArguments arguments(std::move(arrays), inputs, parts.at(3));
  functions().at(parts.at(0).get<std::string>())(call, arguments);
}

// Throws what the call would, so that bad arguments are refused while JAX traces.
void check(std::string_view description,
           const std::vector<std::pair<std::vector<Size>, std::string_view>>& shapes_and_types,
           std::ptrdiff_t inputs) {
  std::vector<OutputView> arrays;
  arrays.reserve(shapes_and_types.size());
  for (const auto& [shape, type] : shapes_and_types) arrays.emplace_back(nullptr, type_named(type), shape);
  detail::PlanningContext context;
  context.dry_run = true;
  Call call;
  call.options.context = &context;
  run_described(description, call, std::move(arrays), inputs);
}

OutputView view_of(const xla::Buffer& buffer, Device device) {
  using Xla = xla::DataType;
  using Own = ElementType;
  constexpr std::pair<Xla, Own> types[] = {
      {Xla::int32, Own::int32},          {Xla::int64, Own::int64},     {Xla::uint32, Own::uint32},
      {Xla::uint64, Own::uint64},        {Xla::float16, Own::float16}, {Xla::bfloat16, Own::bfloat16},
      {Xla::float32, Own::float32},      {Xla::float64, Own::float64}, {Xla::complex64, Own::complex64},
      {Xla::complex128, Own::complex128}};
  Dims shape;
  for (std::int64_t axis = 0; axis < buffer.rank; ++axis) shape.push_back(buffer.shape[axis]);
  for (const auto& [given, own] : types) {
    if (given == buffer.type) return {buffer.data, own, shape, device};
  }
  fail("XLA's type ", static_cast<int>(buffer.type), " is not one that bplg computes with");
}

// A call in XLA's stream, with a workspace from XLA's allocator, which reuses memory in that stream's order.
class GpuCall : public Call {
 public:
  explicit GpuCall(const xla::Frame& frame) : api_(*frame.api), context_(frame.context) {
    options.device = Device::cuda(ask(api_.device));
    options.run.stream = static_cast<Stream>(ask(api_.stream));
    allocate = [this](std::size_t bytes) {
      constexpr std::size_t alignment = 256;
      xla::Allocate request{{sizeof request, nullptr}, context_, bytes, alignment, nullptr};
      if (failed(api_.allocate(&request)))
        fail<MemoryError>("XLA cannot allocate a workspace of ", bytes, " bytes");
      return workspace_ = {request.data, bytes};
    };
  }
  GpuCall(const GpuCall&) = delete;
  GpuCall& operator=(const GpuCall&) = delete;

  ~GpuCall() {
    xla::Free request{{sizeof request, nullptr}, context_, workspace_.bytes, workspace_.data};
    if (request.data != nullptr) failed(api_.free(&request));
  }

 private:
  bool failed(xla::Error* error) const {
    xla::DestroyError request{{sizeof request, nullptr}, error};
    if (error != nullptr) api_.destroy_error(&request);
    return error != nullptr;
  }

  template <class Answer>
  Answer ask(xla::Error* (*function)(xla::Ask<Answer>*)) const {
    xla::Ask<Answer> question{{offsetof(xla::Ask<Answer>, answer) + sizeof(Answer), nullptr}, context_, {}};
    if (failed(function(&question))) fail<DeviceError>("XLA does not say which GPU and stream to use");
    return question.answer;
  }

  const xla::Api& api_;
  xla::Context* context_;
  Workspace workspace_;
};

void run_frame(const xla::Frame& frame, Call& call) {
  const xla::Attributes& attributes = frame.attributes;
  if (attributes.count != 1 || attributes.kinds[0] != xla::Attributes::text)
    fail("a custom call needs one attribute, which is its description");
  const auto& description = *static_cast<const xla::Text*>(attributes.values[0]);
  std::vector<OutputView> arrays;
  for (const xla::Buffers& list : {frame.inputs, frame.outputs}) {
    for (std::int64_t i = 0; i < list.count; ++i)
      arrays.push_back(view_of(*list.buffers[i], call.options.device.value_or(Device::cpu())));
  }
  run_described({description.data, description.size}, call, std::move(arrays), frame.inputs.count);
}

xla::Error* error_for(const xla::Frame& frame, xla::ErrorCode code, const std::exception& thrown) {
  xla::CreateError request{{offsetof(xla::CreateError, code) + sizeof code, nullptr}, thrown.what(), code};
  return frame.api->create_error(&request);
}

template <bool OnGpu>
xla::Error* handle(const xla::Frame* frame) {
  const xla::Extension* const extension = frame->header.extension;
  if (extension != nullptr && extension->type == xla::Extension::asks_for_metadata) {
    // An older XLA refuses a version that it does not know, though it has all that is used here.
    extension->metadata->version = {{sizeof(xla::Version), nullptr},
                                    xla::major_version,
                                    std::min(xla::minor_version, frame->api->version.minor)};
    extension->metadata->traits = 0;  // not for XLA's CUDA graphs, since a first call plans
    return nullptr;
  }
  try {
    if constexpr (OnGpu) {
      GpuCall call(*frame);
      run_frame(*frame, call);
    } else {
      Call call;
      run_frame(*frame, call);
    }
    return nullptr;
  } catch (const MemoryError& error) {
    return error_for(*frame, xla::ErrorCode::resource_exhausted, error);
  } catch (const ArgumentError& error) {
    return error_for(*frame, xla::ErrorCode::invalid_argument, error);
  } catch (const std::exception& error) {
    return error_for(*frame, xla::ErrorCode::internal, error);
  }
}

}  // namespace

void add_xla_function(const char* name, std::function<void(const Call&, XlaArguments&)> function) {
  functions()[name] = std::move(function);
}

void bind_xla(nb::module_& module) {
  module.def("check", check, nb::call_guard<nb::gil_scoped_release>());
  module.attr("xla_on_cpu") = nb::capsule(reinterpret_cast<void*>(&handle<false>));
  module.attr("xla_on_cuda") = nb::capsule(reinterpret_cast<void*>(&handle<true>));
}

}  // namespace bplg::python
