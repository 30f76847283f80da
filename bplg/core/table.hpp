// The arrays that an operator carries with it.
#pragma once

#include <bplg/core/traits.hpp>

namespace bplg {

template <class T>
class View;

namespace detail {

// C++17 cannot list an operator's members, so a plan finds its tables by this mark in its bytes.
inline constexpr unsigned long long table_mark = 0xb91f7ab1e5c0de00ULL;

struct TableHeader {
  unsigned long long mark = table_mark;
  const void* data = nullptr;
  Size bytes = -1;  // until it is set

  // Of a table that is a view: its ElementType, which of a call's tables it is, and the bytes of its Device.
  int type = -1, argument = -1;
  unsigned long long device[2] = {};

  BPLG_FN bool is_view() const { return type >= 0; }
};

}  // namespace detail

/// A read-only array that an operator has as a member, and reads with `at.load(table, i)`. Given host memory,
/// a plan makes its own copy, so you may free that memory once the plan is made. Given a view, it does not.
template <class T>
class Table {
 public:
  Table() = default;  ///< planning refuses a table that was never set
  /// From a pointer and a number of elements.
  BPLG_FN Table(const T* data, Size size) : header_{detail::table_mark, data, size * Size{sizeof(T)}} {}

  /// From a std::vector or the like, of T or of a type with its layout, such as std::complex.
  template <class Container, class = typename Container::value_type>
  Table(const Container& values)  // NOLINT(google-explicit-constructor)
      : Table(reinterpret_cast<const T*>(values.data()), static_cast<Size>(values.size())) {
    using Given = typename Container::value_type;
    static_assert(
        detail::same<Given, T> || (sizeof(Given) == sizeof(T) && __is_class(Given) && __is_class(T)),
        "bplg: the container's elements are not of the table's type");
  }

  /// From a view of one contiguous line, on any device. The table is then an argument of the call, like its
  /// input: each run reads it where it lies, so it may change from run to run.
  template <class U>
  Table(const View<U>& view)
      : header_(table_header(view, detail::List<T>{})) {}  // NOLINT(google-explicit-constructor)

  // A temporary would be gone before the plan is made.
  template <class Container, class = typename Container::value_type>
  Table(const Container&& temporary) = delete;

  /// The array.
  BPLG_FN const T* data() const { return static_cast<const T*>(header_.data); }
  BPLG_FN Size size() const { return header_.bytes < 0 ? 0 : header_.bytes / Size{sizeof(T)}; }

 private:
  detail::TableHeader header_;
};

}  // namespace bplg
