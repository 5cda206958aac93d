// An asynchronous copy to pinned memory holds its data back until the host has waited for it, so
// that a missing wait shows. Other work that touches those bytes gets them in time.
#pragma once

#include "sim/model/state.hpp"
#include "sim/model/work.hpp"

namespace cudaload::sim::model {

/// Keeps `data`, a dense copy of the source, for the target of a copy that has run.
void hold_back(State& state, Ticket ticket, const Copy& copy, Place data);

/// Delivers the copies of a track that the host has waited for.
void deliver_settled(State& state, Track track);

/// Delivers the copies whose targets overlap a range.
void deliver_within(State& state, Address begin, Address end);

/// Drops the copies to a block that has ended.
void drop_deliveries(State& state, const Block& block);

}  // namespace cudaload::sim::model
