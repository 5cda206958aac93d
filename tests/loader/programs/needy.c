/* cudaload-info --needs reads this program. It is never run. */
int cuInit(void);
int cuMemAllocAsync(void);
int cuCtxCreate_v4(void);

int main(void) { return cuInit() + cuMemAllocAsync() + cuCtxCreate_v4(); }
