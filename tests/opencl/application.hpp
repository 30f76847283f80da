// A context, queues and buffers of the test's own, on opencl:0.
#pragma once

#include <CL/cl.h>

#include <bplg/interop/opencl.hpp>
#include <bplg/runtime/opencl/devices.hpp>

#include <functional>

#include "tests/support/calls.hpp"

namespace bplg::test {

class Application : public testing::Test {
 protected:
  void SetUp() override {
    BPLG_SKIP_WITHOUT_OPENCL();
    id = detail::opencl::facts_of(0).id;
    context = new_context();
    queue = new_queue(context);
  }

  void TearDown() override {
    clear_caches();
    for (; !releases_.empty(); releases_.pop_back()) releases_.back()();
  }

  cl_context new_context() {
    return own(clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr), clReleaseContext);
  }

  cl_command_queue new_queue(cl_context in, cl_command_queue_properties properties = 0) {
    return own(clCreateCommandQueue(in, id, properties, nullptr), clReleaseCommandQueue);
  }

  template <class T>
  cl_mem buffer_of(std::vector<T> values, cl_mem_flags flags = CL_MEM_READ_WRITE) {
    return own(clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), values.data(),
                              nullptr),
               clReleaseMemObject);
  }

  template <class T>
  std::vector<T> read(cl_mem buffer, std::size_t count, cl_command_queue in = nullptr) {
    std::vector<T> values(count);
    EXPECT_EQ(clEnqueueReadBuffer(in != nullptr ? in : queue, buffer, CL_TRUE, 0, count * sizeof(T),
                                  values.data(), 0, nullptr, nullptr),
              CL_SUCCESS);
    return values;
  }

  template <class Handle>
  Handle own(Handle handle, cl_int (*release)(Handle)) {
    if (handle == nullptr) throw std::runtime_error("the test cannot create an OpenCL object");
    releases_.emplace_back([=] { release(handle); });
    return handle;
  }

  cl_device_id id = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;

 private:
  std::vector<std::function<void()>> releases_;
};

}  // namespace bplg::test
