// Reads a Fortran array's descriptor, which alone tells its strides. Fortran itself has no way to ask.
#include <ISO_Fortran_binding.h>
#include <bplg/bplg.h>

#include <cstring>

namespace {

constexpr int most_dimensions = 15;
constexpr int64_t mark = 0x62706c675f617272;

// The type bplg_array of arrays.f90, which also has the mark and the three problems.
struct Described {
  bplg_array array;
  int64_t shape[most_dimensions], strides[most_dimensions];
  int64_t mark;
};
enum Problem { unknown_type = -1, uneven_stride = -2, assumed_size = -3 };

int type_of(CFI_type_t type) {
  switch (type) {
    case CFI_type_float:
      return BPLG_FLOAT32;
    case CFI_type_double:
      return BPLG_FLOAT64;
    case CFI_type_float_Complex:
      return BPLG_COMPLEX64;
    case CFI_type_double_Complex:
      return BPLG_COMPLEX128;
    case CFI_type_int8_t:
      return BPLG_UINT8;
    case CFI_type_int32_t:
      return BPLG_INT32;
    case CFI_type_int64_t:
      return BPLG_INT64;
    default:
      return unknown_type;
  }
}

// A bplg_array may stand wherever an array may. It arrives as a scalar of a type that has no name here.
bool copy_if_described(const CFI_cdesc_t& from, Described& to) {
  if (from.rank != 0 || from.elem_len != sizeof to || from.base_addr == nullptr) return false;
  std::memcpy(&to, from.base_addr, sizeof to);
  return to.mark == mark;
}

void read_descriptor(const CFI_cdesc_t& from, Described& to) {
  to.array = {from.base_addr, type_of(from.type), from.rank, nullptr, nullptr, {}};
  to.mark = mark;
  const auto element = static_cast<CFI_index_t>(from.elem_len);
  for (int i = 0; i < from.rank && to.array.type > 0; ++i) {
    const CFI_dim_t& dimension = from.dim[i];
    to.shape[i] = dimension.extent > 0 ? dimension.extent : 0;
    to.strides[i] = dimension.sm >> __builtin_ctzl(element);  // a division would be much of a short run
    if (dimension.extent > 1 && to.strides[i] * element != dimension.sm) to.array.type = uneven_stride;
    if (dimension.extent == -1 && i == from.rank - 1) to.array.type = assumed_size;
  }
}

}  // namespace

extern "C" void bplg_fortran_describe(const CFI_cdesc_t* from, Described* to) {
  if (!copy_if_described(*from, *to)) read_descriptor(*from, *to);
  to->array.shape = to->shape;
  to->array.strides = to->strides;
}
