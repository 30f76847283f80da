// Plays XLA's part in one custom call on a GPU, with the structs of jaxlib's own header.
#include <xla/ffi/api/c_api.h>

#include <cstring>
#include <string>

extern "C" {

// `log` gets a word for each request, or the error. The two arrays have one shape, of complex64.
struct Runtime {
  void* stream;
  void* workspace;
  std::size_t workspace_bytes;
  char log[512];
};

void call_handler(XLA_FFI_Handler* handler, Runtime* runtime, const char* description, void* in, void* out,
                  int64_t length) {
  static Runtime* current = nullptr;
  static std::string log;
  current = runtime;
  log.clear();
  static const auto note = [](const char* word, bool is_sound) -> XLA_FFI_Error* {
    log += std::string(is_sound ? "" : "bad ") + word + " ";
    return nullptr;
  };
  XLA_FFI_Api api{};
  api.XLA_FFI_Error_Create = [](XLA_FFI_Error_Create_Args* given) {
    return note(given->message, given->struct_size >= XLA_FFI_Error_Create_Args_STRUCT_SIZE);
  };
  api.XLA_FFI_Error_Destroy = [](XLA_FFI_Error_Destroy_Args* given) {
    note("destroy", given->struct_size >= XLA_FFI_Error_Destroy_Args_STRUCT_SIZE);
  };
  api.XLA_FFI_DeviceOrdinal_Get = [](XLA_FFI_DeviceOrdinal_Get_Args* given) {
    given->device_ordinal = 0;
    return note("device", given->struct_size >= XLA_FFI_DeviceOrdinal_Get_Args_STRUCT_SIZE);
  };
  api.XLA_FFI_Stream_Get = [](XLA_FFI_Stream_Get_Args* given) {
    given->stream = current->stream;
    return note("stream", given->struct_size >= XLA_FFI_Stream_Get_Args_STRUCT_SIZE);
  };
  api.XLA_FFI_DeviceMemory_Allocate = [](XLA_FFI_DeviceMemory_Allocate_Args* given) {
    if (given->size > current->workspace_bytes) return reinterpret_cast<XLA_FFI_Error*>(current);
    given->data = current->workspace;
    return note("allocate", given->struct_size >= XLA_FFI_DeviceMemory_Allocate_Args_STRUCT_SIZE);
  };
  api.XLA_FFI_DeviceMemory_Free = [](XLA_FFI_DeviceMemory_Free_Args* given) {
    return note("free", given->struct_size >= XLA_FFI_DeviceMemory_Free_Args_STRUCT_SIZE &&
                            given->data == current->workspace);
  };

  XLA_FFI_Buffer buffers[] = {{sizeof buffers[0], nullptr, XLA_FFI_DataType_C64, in, 1, &length},
                              {sizeof buffers[1], nullptr, XLA_FFI_DataType_C64, out, 1, &length}};
  XLA_FFI_ByteSpan text{description, std::strlen(description)};
  void* values[] = {&buffers[0], &buffers[1], &text};
  XLA_FFI_AttrType kind = XLA_FFI_AttrType_STRING;
  XLA_FFI_CallFrame frame{};
  frame.api = &api;
  frame.stage = XLA_FFI_ExecutionStage_EXECUTE;
  frame.args = {sizeof frame.args, nullptr, 1, nullptr, &values[0]};
  frame.rets = {sizeof frame.rets, nullptr, 1, nullptr, &values[1]};
  frame.attrs = {sizeof frame.attrs, nullptr, 1, &kind, nullptr, &values[2]};
  handler(&frame);
  log.copy(runtime->log, sizeof runtime->log - 1);
}
}
