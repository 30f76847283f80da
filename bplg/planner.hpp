// Plans that are built at run time, as every built-in algorithm's are. docs/reference/planner.md has an
// example.
#pragma once

#include <bplg/ir/footprint.hpp>
#include <bplg/ir/operands.hpp>
#include <bplg/ir/policy.hpp>
#include <bplg/ir/step.hpp>
#include <bplg/ir/sweep.hpp>
#include <bplg/plan/fuse.hpp>
#include <bplg/plan/limits.hpp>
#include <bplg/plan/make_line_step.hpp>
#include <bplg/plan/make_step.hpp>
#include <bplg/plan/make_volume_step.hpp>
#include <bplg/plan/overlap.hpp>
#include <bplg/plan/plan.hpp>
#include <bplg/plan/plan_cache.hpp>
#include <bplg/plan/planner.hpp>

// Only this header brings these short names into the namespace, so they meet no program that does not ask.
namespace bplg {

// An operator at a length, with its types erased.
using detail::Edge;
using detail::make_line_step;
using detail::make_map;
using detail::make_route;
using detail::make_step;
using detail::RouteShape;
using detail::Step;

// An operator on several axes at once.
using detail::Borders;
using detail::make_gather;
using detail::make_pointwise;
using detail::make_serial;
using detail::make_window;

// Steps that the CPU may run as one.
using detail::ChainEnd;
using detail::fused_after;
using detail::fused_before;
using detail::Neighbour;
using detail::Pairing;
using detail::with_straight_line_kernels;

// The steps that a line goes through, and the arrays whose lines do.
using detail::broadcast;
using detail::bytes_of;
using detail::Chain;
using detail::is_strided;
using detail::Operand;
using detail::reversed;
using detail::slice;
using detail::Sweep;

// The plan of a call.
using detail::Aliasing;
using detail::DeviceLimits;
using detail::in_place;
using detail::Planner;
using detail::PolicyKey;
using detail::resolve_axes;
using detail::resolve_axis;

// A direct call keeps its plan for the next call like it.
using detail::cached_plan;
using detail::keep_if_captured;
using detail::PlanKey;

}  // namespace bplg
