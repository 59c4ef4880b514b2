//! Time, memory and averages.

use std::{alloc::System, hint::black_box, time::Instant};

#[global_allocator]
static ALLOCATOR: cap::Cap<System> = cap::Cap::new(System, usize::MAX);

/// The bytes in use on the heap.
pub fn memory() -> f64 {
    ALLOCATOR.allocated() as f64
}

/// The result, and the microseconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    let result = black_box(work());
    (result, began.elapsed().as_secs_f64() * 1e6)
}

/// The result, and the microseconds that all threads of this process have spent on it.
pub fn cpu_timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = cpu_time::ProcessTime::now();
    let result = black_box(work());
    (result, began.elapsed().as_secs_f64() * 1e6)
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values.into_iter().map(f64::ln)).exp()
}

/// The value that this share of all values does not pass.
pub fn percentile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let rank = (share * values.len() as f64).ceil() as usize;
    values.get(rank.saturating_sub(1)).copied().unwrap_or(f64::NAN)
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    percentile(values, 0.5)
}
