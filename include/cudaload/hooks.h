/** @file
 *  Hooks: a function of yours that gets the calls of an entry point, and may pass them on.
 *
 *  @code
 *  static CUresult counted(CUdeviceptr* pointer, size_t bytes) {
 *    *(size_t*)cudaload_hook_user() += bytes;
 *    return CUDALOAD_NEXT(cuMemAlloc)(pointer, bytes);
 *  }
 *
 *  cudaload_hook* hook = CUDALOAD_ADD_HOOK(cuMemAlloc, counted, &total);
 *  @endcode
 *
 *  A hook gets the calls of every thread, by name and through tables, whether or not the library is
 *  there. It gets those through an address from `cuGetProcAddress` or cudaload_symbol() if that was
 *  asked for after the hook was added. The newest hook comes first. All of this is thread-safe.
 */
#pragma once

#include <cudaload/cudaload.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A hook that is in place. */
typedef struct cudaload_hook cudaload_hook;

/** Any function. */
typedef void (*cudaload_function)(void);

/** Adds a hook, without loading anything. CUDALOAD_ADD_HOOK() checks the types too.
 *
 *  @param symbol   An exact name, such as "cuMemAlloc_v2".
 *  @param function It must have that symbol's type, and must not be left by `longjmp`.
 *  @param user     What cudaload_hook_user() gives it.
 *  @param release  May be NULL. It gets `user` once the hook is removed and no longer runs.
 *  @return NULL if there is no such symbol or no memory. `release` is then not called.
 */
CUDALOAD_API cudaload_hook* cudaload_add_hook(const char* symbol, cudaload_function function,
                                              void* user, void (*release)(void* user));

/** Removes a hook; NULL is ignored. It waits for the calls that are in the hook, so its code may be
 *  unloaded afterwards. Called from inside any hook it does not wait, and those calls still finish.
 */
CUDALOAD_API void cudaload_remove_hook(cudaload_hook* hook);

/** For a hook that is running: the function that passes its call on, to the next hook or to the
 *  library. Call that on this thread, before the hook returns. NULL outside a hook.
 */
CUDALOAD_API cudaload_function cudaload_hook_next(void);

/** For a hook that is running: its `user`. NULL outside a hook. */
CUDALOAD_API void* cudaload_hook_user(void);

#ifdef __cplusplus
}
#endif

/** @cond */
#define CUDALOAD_SYMBOL_TEXT(symbol) #symbol
#ifdef __cplusplus
#define CUDALOAD_AS_TYPE_OF(name, function) reinterpret_cast<decltype(&name)>(function)
#else
#define CUDALOAD_AS_TYPE_OF(name, function) ((__typeof__(&name))(function))
#endif
/** @endcond */

/** Hooks the symbol that `name` calls in this source file. The compiler checks `function`'s type.
 */
#define CUDALOAD_ADD_HOOK(name, function, user) \
  ((void)sizeof((function) == &name),           \
   cudaload_add_hook(CUDALOAD_SYMBOL_TEXT(name), (cudaload_function)(function), user, NULL))

/** cudaload_hook_next(), with the type of `name`. */
#define CUDALOAD_NEXT(name) CUDALOAD_AS_TYPE_OF(name, cudaload_hook_next())
