// The problems of convolve, scan, recurrence, sort, wht and ntt that the CPU and GPU programs share.
#pragma once

#include <bplg/algorithms/convolve.hpp>

#include "bench/support/data.hpp"
#include "bench/support/harness.hpp"

namespace bplg::bench {

// Each plans a library's work, and may overwrite the arrays on the device in doing so. It returns what runs
// it.
using RowLibrary = std::function<std::function<void()>(const Data& in, const Data& out)>;
using FilterLibrary =
    std::function<std::function<void()>(const Data& in, const Data& host_filter, const Data& out)>;

inline constexpr Size filter_taps = 129;

// Rows of `shape` with one filter, whose spectrum is prepared.
void add_convolution(ElementType type, const Dims& shape, ConvolveMode mode, Device device,
                     const std::string& name, const FilterLibrary& library);
FilterLibrary convolve_with_bplg(ConvolveMode mode);

// `family` is "scan", "sort", "wht", "ntt", or "operator" for a user's wht. The NTT's prime is 998244353.
// A case that is `listed_as` another type is a peer of that type's cases.
void add_rows(const std::string& family, ElementType type, const Dims& shape, Device device,
              const std::string& name, const RowLibrary& library, std::optional<ElementType> listed_as = {});
RowLibrary rows_with_bplg(const std::string& family);

// `family` is "recurrence", or "leaky" for a user's operator that does the same.
using RecurrenceLibrary = std::function<std::function<void()>(const Data& a, const Data& b, const Data& h)>;
void add_recurrence(const std::string& family, ElementType type, const Dims& shape, Device device,
                    const std::string& name, const RecurrenceLibrary& library);
std::function<void()> recurrence_with_bplg(const Data& a, const Data& b, const Data& h);

}  // namespace bplg::bench
