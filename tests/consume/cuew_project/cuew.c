/* The shape of cuew: pointers under the names of the driver's functions, which cuewInit fills. */
int (*cuDriverGetVersion)(int* version); /* NOLINT(readability-identifier-naming) */

int cuewInit(unsigned flags) { return (int)flags; }

const char* cuewErrorString(int result) { return result == 0 ? "No errors" : "Unknown error"; }
