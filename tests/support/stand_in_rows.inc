// As every_row.inc, for the libraries whose forwarders are in stand-ins.
#define CUDALOAD_LIBRARY "nvml"
#include "catalogs/generated/nvml.inc"
#undef CUDALOAD_LIBRARY
#define CUDALOAD_LIBRARY "nvrtc"
#include "catalogs/generated/nvrtc.inc"
#undef CUDALOAD_LIBRARY
#define CUDALOAD_LIBRARY "nvjitlink"
#include "catalogs/generated/nvjitlink.inc"
#undef CUDALOAD_LIBRARY
