/**
 * Has Dawn leave workgroup memory as it finds it. SwiftShader takes seconds to compile the zeroing of each shader's
 * panels, and our kernels write that memory before they read it.
 */
export const QUICK_SHADERS = 'enable-dawn-features=disable_workgroup_init';
