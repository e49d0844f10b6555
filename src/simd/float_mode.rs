//! A thread's rounding and flush-to-zero settings, which other libraries in the process may change.

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use std::arch::asm;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FloatMode(u64);

impl FloatMode {
    pub fn current() -> Self {
        let mut bits = 0u64;
        // SAFETY: this only reads the control register.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack));
            #[cfg(target_arch = "aarch64")]
            asm!("mrs {}, fpcr", out(reg) bits, options(nomem, nostack));
        }
        // On x86 the lowest six bits record exceptions, and set nothing.
        Self(bits & !0x3F)
    }

    /// Gives this thread the settings.
    pub fn adopt(self) {
        if self == Self::current() {
            return;
        }
        // SAFETY: the same code is already running under these settings, on the thread that they came from.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            asm!("ldmxcsr [{}]", in(reg) &raw const self.0, options(nostack, readonly));
            #[cfg(target_arch = "aarch64")]
            asm!("msr fpcr, {}", in(reg) self.0, options(nomem, nostack));
        }
    }
}
