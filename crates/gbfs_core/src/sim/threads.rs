//! Spreading searches over threads, with a result that does not depend on them.

use std::sync::{Mutex, PoisonError};

/// Lends a [`Simulation`](crate::Simulation) threads for its searches. They never change a result.
///
/// ```
/// struct Scoped(usize);
///
/// impl gbfs_core::integration::Threads for Scoped {
///     fn run(&self, most: usize, work: &(dyn Fn() + Sync)) {
///         std::thread::scope(|scope| (0..self.0.min(most)).for_each(|_| _ = scope.spawn(work)));
///     }
/// }
/// ```
pub trait Threads {
    /// Calls `work` on at least one thread, and waits for all. More than `most` threads would have nothing to do.
    fn run(&self, most: usize, work: &(dyn Fn() + Sync));
}

/// The thread of the caller alone.
#[derive(Clone, Copy, Debug)]
pub struct OneThread;

impl Threads for OneThread {
    fn run(&self, _: usize, work: &(dyn Fn() + Sync)) {
        work();
    }
}

/// Runs jobs in order until their work adds up to `budget`, and returns the results of just those, with their work.
///
/// Threads take jobs in order and stop once the finished ones have used the budget. So they do every job that one
/// thread would, and perhaps a few more, whose results are thrown away.
pub(super) fn run_until<Job: Sync, Done: Send>(
    threads: &impl Threads,
    jobs: &[Job],
    budget: u64,
    run: impl Fn(&Job) -> (Done, u64) + Sync,
) -> Vec<(Done, u64)> {
    let (queue, all_done) = (Mutex::new((jobs.iter().enumerate(), 0)), Mutex::new(Vec::new()));
    let take_after = |work: u64| {
        let (jobs, spent) = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
        *spent += work;
        if *spent < budget { jobs.next() } else { None }
    };
    let worker = || {
        let mut done: Vec<(usize, (Done, u64))> = Vec::new();
        while let Some((index, job)) = take_after(done.last().map_or(0, |(_, (_, work))| *work)) {
            done.push((index, run(job)));
        }
        all_done.lock().unwrap_or_else(PoisonError::into_inner).append(&mut done);
    };
    if jobs.len() < 2 {
        worker()
    } else {
        threads.run(jobs.len(), &worker)
    }

    let mut done = all_done.into_inner().unwrap_or_else(PoisonError::into_inner);
    done.sort_by_key(|(index, _)| *index);
    let mut spent = 0;
    let is_within = |(_, work): &(Done, u64)| {
        spent += work;
        spent - work < budget
    };
    done.into_iter().map(|(_, done)| done).take_while(is_within).collect()
}
