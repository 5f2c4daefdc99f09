//! Sharing fixed chunks of work among threads.

use crate::flushing_denormals;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

/// How long a thread waits awake for the others, or for more work. A training step shares work
/// several times in a few milliseconds, and sleeping in between left cores idle 15% of the time.
const VIGIL: Duration = Duration::from_millis(3);

/// Calls `work` on every chunk, on this thread and up to `threads - 1` pooled ones, all flushing
/// denormals. The results are in the order of the chunks.
pub fn share<Chunks, R>(
    threads: usize,
    chunks: Chunks,
    work: impl Fn(Chunks::Item) -> R + Sync,
) -> Vec<R>
where
    Chunks: IntoIterator<Item: Send>,
    R: Send,
{
    if threads <= 1 {
        return flushing_denormals(|| chunks.into_iter().map(work).collect());
    }
    let chunks: Vec<_> = chunks.into_iter().collect();
    let mut results: Vec<Option<R>> = chunks.iter().map(|_| None).collect();
    let threads = threads.min(chunks.len());
    let queue = Mutex::new(chunks.into_iter().zip(&mut results));
    let next = || queue.lock().expect("taking a chunk cannot panic").next();
    on_threads(threads, &|| {
        while let Some((chunk, result)) = next() {
            *result = Some(work(chunk));
        }
    });
    drop(queue);
    results.into_iter().flatten().collect()
}

fn on_threads(threads: usize, drain: &(dyn Fn() + Sync)) {
    let helping = AtomicUsize::new(threads.saturating_sub(1));
    rayon::in_place_scope(|scope| {
        for _ in 1..threads {
            scope.spawn(|_| {
                flushing_denormals(drain);
                helping.fetch_sub(1, Relaxed);
                rayon::spawn(|| {
                    stay_awake_until(|| rayon::yield_now() != Some(rayon::Yield::Idle))
                });
            });
        }
        flushing_denormals(drain);
        stay_awake_until(|| helping.load(Relaxed) == 0);
    });
}

fn stay_awake_until(is_over: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_over() && started.elapsed() < VIGIL {
        thread::yield_now();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Barrier;

    #[test]
    fn results_keep_the_order_of_the_chunks() {
        for threads in [0, 1, 2, 7, 200] {
            let squares: Vec<u32> = (0..100).map(|n| n * n).collect();
            assert_eq!(share(threads, 0..100, |n| n * n), squares);
            assert!(share(threads, 0..0, |n| n).is_empty());
        }
    }

    #[test]
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    fn two_threads_work_at_once_and_both_flush_denormals() {
        let both = Barrier::new(2);
        let bits = share(2, 0..2, |_| {
            both.wait();
            crate::testing::denormal_bits()
        });
        assert_eq!(bits, [0, 0]);
    }
}
