// Makes the outcome of a search the one that calls go by.
#pragma once

#include "loader/open.hpp"

namespace cudaload::loader {

struct Published {
  const Binding& binding;
  bool is_news;  ///< False if it is the one that was there already.
};

/// A library that another thread has loaded meanwhile stays, and `opened` is then not used.
Published publish(Library& library, const Request& request, Opened& opened);

/// The lasting form of a search for a library that has no catalog. Only its reason, message and
/// attempts mean anything.
const Binding& record_unbound(const Opened& opened);

/// A library that is loaded, and would have been simulated if the driver had been. Or null.
const Binding* real_follower();

/// As publish(), for a failure that needs no memory.
Published publish_failure(Library& library, const Binding& failure) noexcept;

}  // namespace cudaload::loader
