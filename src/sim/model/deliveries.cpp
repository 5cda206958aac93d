#include "sim/model/deliveries.hpp"

#include "sim/model/transfer.hpp"

namespace cudaload::sim::model {

struct Delivery {
  Ticket ticket;
  Copy copy;
  Address end;
};

namespace {

template <typename Take>
void take_within(State& state, Address begin, Address end, Take take) {
  auto& [by_address, by_ticket] = state.deliveries;
  auto at = by_address.upper_bound(begin);
  if (at != by_address.begin() && std::prev(at)->second->end > begin) --at;
  for (; at != by_address.end() && at->first < end; at = by_address.erase(at)) {
    const Delivery& delivery = *at->second;
    take(delivery.copy);
    by_ticket.erase({delivery.ticket.track, delivery.ticket.number});
  }
}

}  // namespace

void hold_back(State& state, Ticket ticket, const Copy& copy, Place data) {
  if (copy.to.block->ended_by != nullptr) return;
  const Address begin = copy.to.row(0, 0);
  const Address end = end_of(copy.to, copy.extent);
  deliver_within(state, begin, end);
  state.deliveries.by_address[begin] =
      std::make_shared<Delivery>(Delivery{ticket, {copy.to, std::move(data), copy.extent}, end});
  state.deliveries.by_ticket[{ticket.track, ticket.number}] = begin;
}

void deliver_settled(State& state, Track track) {
  const auto& by_ticket = state.deliveries.by_ticket;
  while (true) {
    const auto first = by_ticket.lower_bound({track, 0});
    if (first == by_ticket.end() || first->first.first != track ||
        !state.order.is_settled({track, first->first.second})) {
      return;
    }
    deliver_within(state, first->second, first->second + 1);
  }
}

void deliver_within(State& state, Address begin, Address end) {
  take_within(state, begin, end, move_bytes);
}

void drop_deliveries(State& state, const Block& block) {
  take_within(state, block.address, block.address + block.size, [](const Copy&) {});
}

}  // namespace cudaload::sim::model
