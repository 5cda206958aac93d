// Expands CUDALOAD_ENTRY for the rows that libcudaload exports, with CUDALOAD_LIBRARY as their library.
#define CUDALOAD_LIBRARY "cuda"
#include "catalogs/generated/cuda.inc"
#undef CUDALOAD_LIBRARY
#define CUDALOAD_LIBRARY "nvcuvid"
#include "catalogs/generated/nvcuvid.inc"
#undef CUDALOAD_LIBRARY
#define CUDALOAD_LIBRARY "nvenc"
#include "catalogs/generated/nvenc.inc"
#undef CUDALOAD_LIBRARY
