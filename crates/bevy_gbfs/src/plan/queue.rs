//! Whose turn it is.

use std::collections::VecDeque;

use crate::order::request::Priority;

const LANES: [Priority; 3] = [Priority::High, Priority::Normal, Priority::Low];

/// First come, first served within a priority, with turns shared among priorities so that none starves.
pub(crate) struct Queue<Item> {
    lanes: [VecDeque<Item>; 3],
    turns_taken: usize,
}

impl<Item> Default for Queue<Item> {
    fn default() -> Self {
        Self { lanes: Default::default(), turns_taken: 0 }
    }
}

impl<Item: Copy> Queue<Item> {
    pub fn push(&mut self, item: Item, priority: Priority) {
        self.lanes[priority as usize].push_back(item);
    }

    pub fn retain(&mut self, keep: impl Fn(&Item) -> bool) {
        self.lanes.iter_mut().for_each(|lane| lane.retain(&keep));
    }

    pub fn len(&self) -> usize {
        self.lanes.iter().map(VecDeque::len).sum()
    }

    /// The coming turns, in order. It takes none of them.
    pub fn upcoming(&self) -> impl Iterator<Item = (Item, Priority)> + '_ {
        let mut lanes = self.lanes.each_ref().map(VecDeque::iter);
        (self.turns_taken..).map_while(move |turn| {
            let preferred: &[usize] = match turn % 21 {
                20 => &[2, 0, 1],
                4 | 9 | 14 | 19 => &[1, 0, 2],
                _ => &[0, 1, 2],
            };
            preferred.iter().find_map(|&lane| Some((*lanes[lane].next()?, LANES[lane])))
        })
    }

    /// Takes the first of the coming turns, which has this priority.
    pub fn pop(&mut self, priority: Priority) {
        self.lanes[priority as usize].pop_front();
        self.turns_taken = if self.len() == 0 { 0 } else { self.turns_taken + 1 };
    }
}
