/* A facade has the name of one of NVIDIA's libraries and nothing in it. It needs cudaload's library
 * and then the real one, so the dynamic linker finds each function in the first that has it. This
 * symbol tells cudaload's search to pass it over. */
const char cudaload_facade = 1;
