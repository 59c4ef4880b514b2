//! Whose turn it is.

use std::collections::VecDeque;

use crate::sim::{ids::Slot, order::Priority};

const LANES: [Priority; 3] = [Priority::High, Priority::Normal, Priority::Low];

/// First come, first served within a priority, with turns shared among priorities so that none starves.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Queue {
    lanes: [VecDeque<u32>; 3],
    turns_taken: usize,
}

impl Queue {
    pub fn push(&mut self, slot: Slot, priority: Priority) {
        self.lanes[priority as usize].push_back(slot as u32);
    }

    pub fn len(&self) -> usize {
        self.lanes.iter().map(VecDeque::len).sum()
    }

    /// The coming turns, in order. It takes none of them.
    pub fn upcoming(&self) -> impl Iterator<Item = (Slot, Priority)> + '_ {
        let mut lanes = self.lanes.each_ref().map(VecDeque::iter);
        (self.turns_taken..).map_while(move |turn| {
            let preferred: &[usize] = match turn % 21 {
                20 => &[2, 0, 1],
                4 | 9 | 14 | 19 => &[1, 0, 2],
                _ => &[0, 1, 2],
            };
            preferred.iter().find_map(|&lane| Some((*lanes[lane].next()? as Slot, LANES[lane])))
        })
    }

    /// Takes the first of the coming turns, which has this priority.
    pub fn pop(&mut self, priority: Priority) {
        self.lanes[priority as usize].pop_front();
        self.turns_taken = if self.len() == 0 { 0 } else { self.turns_taken + 1 };
    }
}
