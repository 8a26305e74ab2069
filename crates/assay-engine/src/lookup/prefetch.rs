//! Asks for memory ahead of its use.

/// Starts loading `items[place]` into the cache, without waiting for it. Any place is allowed.
#[inline(always)]
pub(super) fn prefetch<T: Copy>(items: &[T], place: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it never faults, whatever the address.
    #[allow(unsafe_code)]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(
            items.as_ptr().wrapping_add(place).cast(),
        );
    }
    #[cfg(not(target_arch = "x86_64"))]
    std::hint::black_box(items.get(place).copied());
}
