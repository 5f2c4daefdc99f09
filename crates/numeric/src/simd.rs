//! Choosing the instruction set at run time.

use pulp::{Arch, Simd, WithSimd};

/// Storage on which no vector straddles two cache lines.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct CacheLine([u8; 64]);

impl CacheLine {
    pub const ZERO: Self = Self([0; 64]);
}

/// Runs plain loops compiled for the best instruction set of this CPU.
///
/// Mark the closure, and all that it calls, `#[inline(always)]`: only inlined code is compiled
/// for that set, and only there is `mul_add` one instruction. The bits are the same either way,
/// because the compiler neither reorders nor fuses floating-point operations.
#[inline(always)]
pub fn vectorized<R>(loops: impl FnOnce() -> R) -> R {
    dispatch(loops)
}

/// Runs a kernel that is generic over the vector width on the widest vectors of this CPU.
#[inline(always)]
pub(crate) fn dispatch<Kernel: WithSimd>(kernel: Kernel) -> Kernel::Output {
    #[cfg(test)]
    if let Some(width) = crate::testing::forced_width() {
        return width.dispatch(kernel);
    }
    Arch::new().dispatch(kernel)
}

/// Whether tiles may fill 32 vector registers rather than 16. The emulation of 16 lanes counts, so
/// that it tests the tile shapes of AVX-512.
pub(crate) const fn many_registers<S: Simd>() -> bool {
    S::F32_LANES == 16 || S::REGISTER_COUNT >= 32 && !S::IS_SCALAR
}
