// Marks an entry point of the simulated driver.
#pragma once

#ifdef _WIN32
#define CUDALOAD_SIM_EXPORT extern "C" __declspec(dllexport)
#else
#define CUDALOAD_SIM_EXPORT extern "C" __attribute__((visibility("default")))
#endif
