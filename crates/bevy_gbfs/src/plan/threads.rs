//! Spreading jobs over the compute pool, with a result that does not depend on the threads.

use std::sync::{Mutex, PoisonError};

use bevy::tasks::{ComputeTaskPool, TaskPool};

/// Runs jobs in order until their work adds up to `budget`, and returns the results of just those.
///
/// Threads take jobs in order and stop once the finished ones have used the budget. So they do every job that
/// one thread would, and perhaps a few more, whose results are thrown away.
pub(super) fn run_until<Task: Send, Done: Send + 'static>(
    jobs: Vec<Task>,
    budget: u64,
    run: impl Fn(Task) -> (Done, u64) + Sync,
) -> Vec<(Done, u64)> {
    let pool = ComputeTaskPool::get_or_init(TaskPool::default);
    let threads = pool.thread_num().min(jobs.len());
    let shared = Mutex::new((jobs.into_iter().enumerate(), 0));
    let take_after = |work: u64| {
        let (jobs, spent) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
        *spent += work;
        if *spent < budget { jobs.next() } else { None }
    };
    let worker = || {
        let mut done: Vec<(usize, (Done, u64))> = Vec::new();
        while let Some((index, job)) = take_after(done.last().map_or(0, |(_, (_, work))| *work)) {
            done.push((index, run(job)));
        }
        done
    };
    let mut done = match threads {
        0 | 1 => worker(),
        _ => pool
            .scope(|scope| (0..threads).for_each(|_| scope.spawn(async { worker() })))
            .into_iter()
            .flatten()
            .collect(),
    };
    done.sort_by_key(|(index, _)| *index);
    let mut spent = 0;
    done.into_iter()
        .map(|(_, done)| done)
        .take_while(|(_, work)| {
            spent += work;
            spent - work < budget
        })
        .collect()
}
