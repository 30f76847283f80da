// The tables of a call's operators. One that is a view becomes an argument of the plan, and the contents of
// any other become part of the plan's key.
#pragma once

#include <bplg/plan/plan_cache.hpp>
#include <bplg/plan/planner.hpp>

namespace bplg::detail {

// Moves the views out of an operator's tables, which keep only their places in `views`.
void take_table_views(void* object, std::size_t bytes, std::vector<InputView>& views);

template <class Op>
void take_table_views(Op& op, std::vector<InputView>& views) {
  if constexpr (sizeof(Op) >= sizeof(TableHeader)) take_table_views(&op, sizeof op, views);
}

// Gives those tables their arrays, which are the planner's inputs from `first` on. One that is not dense, or
// that a padded line reads past its end, is copied in each run.
void bind_tables(Planner& planner, Chain& chain, std::size_t first);

// Adds an operator's bytes to a key, with the contents of its other tables in place of their addresses.
void describe_object(PlanKey& key, const Bytes& object);

}  // namespace bplg::detail
