/* Kernels for the `registers` sweep only. CUDA loads a module on first use, so in a separate file
 * they add no start-up cost to other runs. */
#include "cuda/path_batch.cuh"

template <uint32_t REGISTERS>
static __global__ void __maxnreg__(REGISTERS)
    trace_paths_maxnreg(const __grid_constant__ CudaScene cuda_scene,
                        const __grid_constant__ GpuLaunch launch)
{
    trace_tile(&cuda_scene, &launch, KERNEL_ANALYTIC);
}

CudaPathKernel *get_register_sweep_kernel(uint32_t max_registers)
{
    return max_registers == 32    ? trace_paths_maxnreg<32>
           : max_registers == 40  ? trace_paths_maxnreg<40>
           : max_registers == 48  ? trace_paths_maxnreg<48>
           : max_registers == 255 ? trace_paths_maxnreg<255>
                                  : nullptr;
}
