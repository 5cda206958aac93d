/* Exports variables under the names of the driver's functions, as a library that holds cuew does.
 */
void* cuInit = 0;           /* NOLINT(readability-identifier-naming) */
void* cuCtxSynchronize = 0; /* NOLINT(readability-identifier-naming) */
