// The value that an operator's lines are padded with. It is an input, so it goes through `enter`. Any of
//   template <class V> V identity() const      V is the first input's value type, or the zip's Tuple
//   float identity() const
//   static constexpr float identity = 0        or an ordinary member
// will do, with a Tuple for zipped inputs. It is converted to the inputs' types.
#pragma once

#include <bplg/operator.hpp>

#include <type_traits>

namespace bplg::detail {

struct NamedIdentity {
  int identity;
};
template <class Op>
struct BesideNamedIdentity : Op, NamedIdentity {};
template <class Op>
using LacksIdentity = decltype(&BesideNamedIdentity<Op>::identity);

template <class Op>
inline constexpr bool has_identity = !valid<LacksIdentity, Op>;

template <class Op, class V>
using TemplateIdentity = decltype(some<const Op&>().template identity<V>());
template <class Op>
using FunctionIdentity = decltype(some<const Op&>().identity());
template <class Op>
using MemberIdentity = std::enable_if_t<std::is_object_v<std::remove_reference_t<decltype(Op::identity)>>>;

template <class To, class From>
To converted(const From& from) {
  To to{};
  if constexpr (Members<To>::count != Members<From>::count) {
    static_assert(never<To>, "bplg: identity must give one value for each input array, as a bplg::tuple");
  } else if constexpr (Members<To>::count > 1) {
    static_for<Members<To>::count>([&](auto member) {
      auto& value = bplg::element<decltype(member)::value>(to);
      value = converted<std::decay_t<decltype(value)>>(bplg::element<decltype(member)::value>(from));
    });
  } else if constexpr (is_complex<To> && is_complex<From>) {
    to = {converted<decltype(to.re)>(from.re), converted<decltype(to.im)>(from.im)};
  } else if constexpr (is_complex<To>) {
    to.re = converted<decltype(to.re)>(from);
  } else {
    to = static_cast<To>(from);
  }
  return to;
}

template <class In, class Op>
In identity_of(const Op& op) {
  using First = std::decay_t<decltype(Members<In>::template get<0>(some<In&>()))>;
  if constexpr (valid<TemplateIdentity, Op, First>) {
    using V = Conditional<same<TemplateIdentity<Op, First>, First>, In, First>;
    return converted<In>(op.template identity<V>());
  } else if constexpr (valid<FunctionIdentity, Op>) {
    return converted<In>(op.identity());
  } else if constexpr (valid<MemberIdentity, Op>) {
    return converted<In>(op.identity);
  } else {
    static_assert(never<Op>,
                  "bplg: identity must be a public value, or a const function such as `template <class V> V "
                  "identity() const`");
    return {};
  }
}

}  // namespace bplg::detail
