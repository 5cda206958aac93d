/** @file
 *  The stable reasons that a status gives. docs/troubleshooting.md has the fix for each.
 */
#pragma once

/** Calls `X(CONSTANT, word)` for each reason, in the order of their values. The list only grows. */
#define CUDALOAD_REASONS(X)                   \
  X(OK, ok)                                   \
  X(NO_DRIVER, no_driver)                     \
  X(STUB_DRIVER, stub_driver)                 \
  X(PLACEHOLDER_DRIVER, placeholder_driver)   \
  X(DAMAGED_DRIVER, damaged_driver)           \
  X(WRONG_ARCHITECTURE, wrong_architecture)   \
  X(MISSING_DEPENDENCY, missing_dependency)   \
  X(UNLOADABLE_DRIVER, unloadable_driver)     \
  X(NOT_A_DRIVER, not_a_driver)               \
  X(DRIVER_CONFLICT, driver_conflict)         \
  X(DRIVER_TOO_OLD, driver_too_old)           \
  X(MISSING_ENTRY_POINT, missing_entry_point) \
  X(NO_VIDEO_LIBRARY, no_video_library)       \
  X(BAD_SETTING, bad_setting)                 \
  X(BAD_ARGUMENT, bad_argument)               \
  X(NO_DEVICE, no_device)                     \
  X(DEVICE_FORBIDDEN, device_forbidden)       \
  X(UVM_UNAVAILABLE, uvm_unavailable)         \
  X(VERSION_MISMATCH, version_mismatch)       \
  X(SYSTEM_NOT_READY, system_not_ready)       \
  X(MPS_UNAVAILABLE, mps_unavailable)         \
  X(FORKED, forked)                           \
  X(INIT_FAILED, init_failed)                 \
  X(OUT_OF_MEMORY, out_of_memory)             \
  X(OUT_OF_DESCRIPTORS, out_of_descriptors)   \
  X(NO_LIBRARY, no_library)                   \
  X(UNSUITABLE_RELEASE, unsuitable_release)

/** Why CUDA is not usable, or `CUDALOAD_REASON_OK`. */
typedef enum cudaload_reason {
#define CUDALOAD_ENUMERATOR(constant, word) CUDALOAD_REASON_##constant,
  CUDALOAD_REASONS(CUDALOAD_ENUMERATOR)
#undef CUDALOAD_ENUMERATOR
} cudaload_reason;
