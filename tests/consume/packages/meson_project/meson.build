project('consumer', 'c')

cudaload = dependency('cudaload', default_options: ['stand_ins=nvml,nvrtc,nvjitlink'])
executable('own_declarations', 'without_cuda_h.c', dependencies: cudaload)
executable('three', 'three_libraries.c', dependencies: cudaload)
