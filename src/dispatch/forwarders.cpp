// The functions that programs link against. Each compiles to a load and a jump.
#include "dispatch/slots.hpp"
#include "platform/linkage.hpp"

namespace cudaload::dispatch {

#define CUDALOAD_ENTRY(symbol, base, since, adopted, stream, library, where, header, parameters, \
                       arguments)                                                                \
  CUDALOAD_ON_##where(                                                                           \
      extern "C" CUDALOAD_FORWARDER int symbol parameters { return slots.symbol arguments; })
#include "catalog/generated/entries.inc"
#undef CUDALOAD_ENTRY

}  // namespace cudaload::dispatch
