// FFTW's wisdom is of no use here. But a program commonly imports a file and later exports over it, so what
// is imported is kept and given back. Its text is "(HEADER (ENTRY) (ENTRY) …)".
#pragma once

#include <bplg/core/element_type.hpp>

#include <functional>
#include <string>

namespace bplg::fftw {

// Reads characters up to the closing bracket, or until one is negative. Other text is dropped.
void import_wisdom(ElementType real, const std::function<int()>& next) noexcept;

// Empty if none was imported.
std::string wisdom(ElementType real) noexcept;

void forget_wisdom(ElementType real) noexcept;

}  // namespace bplg::fftw
