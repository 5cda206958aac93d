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

/// The same for a failure that needs no memory.
Published publish_failure(Library& library, const Binding& failure) noexcept;

}  // namespace cudaload::loader
