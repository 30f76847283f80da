#include <bplg/algorithms/tridiagonal/methods.hpp>

namespace bplg::detail::tridiagonal {

std::vector<Step> wang_mou_steps(ElementType type, Size n, Source source) {
  Size padded = 1;
  while (padded < n) padded *= 2;
  return with_types(type, type, [&](auto value, auto /*the same*/) -> std::vector<Step> {
    using V = decltype(value);
    return {make_step<Tuple<V, V, V, V, V>>(WangMou{{n, source}}, padded)};
  });
}

}  // namespace bplg::detail::tridiagonal
