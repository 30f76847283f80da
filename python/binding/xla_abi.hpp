// As much of the binary interface of XLA's FFI as the handler uses, so that building needs no jaxlib. XLA
// only appends to these structs. tests/python/test_jax_on_gpu.py calls the handler through jaxlib's own
// header.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bplg::python::xla {

inline constexpr int major_version = 0, minor_version = 3;

struct Error;
struct Context;
struct Extension;

// Every struct starts with its size in bytes, without padding at the end.
struct Header {
  std::size_t size;
  Extension* extension;
};

struct Version {
  Header header;
  int major, minor;
};

// With this in its frame, a call only asks the handler for its version and its traits.
struct Extension {
  static constexpr int asks_for_metadata = 1;
  struct Metadata {
    std::size_t size;
    Version version;
    std::uint32_t traits;
  };
  std::size_t size;
  int type;
  Extension* next;
  Metadata* metadata;
};

enum class DataType {
  int32 = 4,
  int64 = 5,
  uint32 = 8,
  uint64 = 9,
  float16 = 10,
  float32 = 11,
  float64 = 12,
  complex64 = 15,
  bfloat16 = 16,
  complex128 = 18,
};

struct Buffer {
  Header header;
  DataType type;
  void* data;
  std::int64_t rank;
  const std::int64_t* shape;
};

struct Buffers {
  Header header;
  std::int64_t count;
  const int* kinds;
  const Buffer* const* buffers;
};

struct Text {
  const char* data;
  std::size_t size;
};

struct Attributes {
  static constexpr int text = 4;
  Header header;
  std::int64_t count;
  const int* kinds;
  const Text* const* names;
  const void* const* values;
};

enum class ErrorCode { invalid_argument = 3, resource_exhausted = 8, internal = 13 };

// The arguments of XLA's functions. Each function returns null or an error.
struct CreateError {
  Header header;
  const char* message;
  ErrorCode code;
};
struct DestroyError {
  Header header;
  Error* error;
};
template <class Answer>
struct Ask {
  Header header;
  Context* context;
  Answer answer;
};
struct Allocate {
  Header header;
  Context* context;
  std::size_t bytes, alignment;
  void* data;
};
struct Free {
  Header header;
  Context* context;
  std::size_t bytes;
  void* data;
};

struct Api {
  Header header;
  Version version;
  const void* internal;
  Error* (*create_error)(CreateError*);
  const void* read_error;
  void (*destroy_error)(DestroyError*);
  const void* register_handler;
  Error* (*stream)(Ask<void*>*);
  const void* types_and_state[4];
  Error* (*allocate)(Allocate*);
  Error* (*free)(Free*);
  const void* threads_futures_and_run[6];
  Error* (*device)(Ask<std::int32_t>*);
};

struct Frame {
  Header header;
  const Api* api;
  Context* context;
  int stage;
  Buffers inputs, outputs;
  Attributes attributes;
};

}  // namespace bplg::python::xla
