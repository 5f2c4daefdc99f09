//! Treating denormal numbers as zero, which they slow down a hundredfold on many CPUs.
#![allow(unsafe_code)]

/// Runs `work` with denormal inputs and results of this thread's arithmetic taken as zero.
pub fn flushing_denormals<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(control::Word);

    impl Drop for Restore {
        fn drop(&mut self) {
            control::write(self.0);
        }
    }

    /// The compiler takes arithmetic to be independent of the control word, and could move it
    /// past a write if it saw both in one function.
    #[inline(never)]
    fn apart<R>(work: impl FnOnce() -> R) -> R {
        std::hint::black_box(std::hint::black_box(work)())
    }

    let before = Restore(control::read());
    control::write(before.0 | control::FLUSH);
    apart(work)
}

#[cfg(target_arch = "x86_64")]
mod control {
    use std::arch::asm;

    pub type Word = u32;
    /// The "flush to zero" and "denormals are zero" bits of MXCSR.
    pub const FLUSH: Word = 1 << 15 | 1 << 6;

    pub fn read() -> Word {
        let mut word = 0;
        // SAFETY: stores four bytes to a local of that size.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut word, options(nostack)) };
        word
    }

    pub fn write(word: Word) {
        // SAFETY: the word was read from this register, so its reserved bits are clear.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const word, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod control {
    use std::arch::asm;

    pub type Word = u64;
    /// The "flush to zero" bit of FPCR.
    pub const FLUSH: Word = 1 << 24;

    pub fn read() -> Word {
        let word;
        // SAFETY: user code may read FPCR.
        unsafe { asm!("mrs {}, fpcr", out(reg) word, options(nostack)) };
        word
    }

    pub fn write(word: Word) {
        // SAFETY: the word was read from this register, so its reserved bits are clear.
        unsafe { asm!("msr fpcr, {}", in(reg) word, options(nostack)) };
    }
}

/// Other CPUs keep their denormals; the numerics fingerprint tells them apart if that matters.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod control {
    pub type Word = u8;
    pub const FLUSH: Word = 0;

    pub fn read() -> Word {
        0
    }

    pub fn write(_: Word) {}
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use super::*;
    use crate::testing::denormal_bits;

    #[test]
    fn denormals_are_zero_inside_and_kept_afterwards() {
        assert_eq!(flushing_denormals(denormal_bits), 0);
        assert_eq!(denormal_bits(), 1 << 22);
    }

    #[test]
    fn a_panic_restores_the_rules() {
        assert!(std::panic::catch_unwind(|| flushing_denormals(|| panic!("on purpose"))).is_err());
        assert_eq!(denormal_bits(), 1 << 22);
    }
}
