# Sets CUDALOAD_PLATFORM to one of the platforms of src/sources.cmake, and CUDALOAD_ELF.

if(WIN32)
  set(CUDALOAD_PLATFORM windows)
else()
  include(CheckSymbolExists)
  check_symbol_exists(__GLIBC__ stdlib.h CUDALOAD_HAS_GLIBC)
  if(CUDALOAD_HAS_GLIBC)
    set(CUDALOAD_PLATFORM glibc)
  else()
    set(CUDALOAD_PLATFORM driverless)
  endif()
endif()

if(WIN32 OR APPLE)
  set(CUDALOAD_ELF FALSE)
else()
  set(CUDALOAD_ELF TRUE)
endif()
