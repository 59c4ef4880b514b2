//! A union-find forest.

/// Each node holds its parent or, for a root, minus the height of its tree.
#[derive(Clone, Debug, Default)]
pub(super) struct Forest(Vec<i32>);

impl Forest {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn add(&mut self) -> u32 {
        self.0.push(-1);
        self.0.len() as u32 - 1
    }

    #[inline]
    pub fn root(&self, mut node: u32) -> u32 {
        while let Ok(parent) = u32::try_from(self.0[node as usize]) {
            node = parent;
        }
        node
    }

    /// Hangs the lower tree under the higher, so that no node is far from its root. Returns that root.
    pub fn unite(&mut self, a: u32, b: u32) -> u32 {
        let (a, b) = (self.root(a) as usize, self.root(b) as usize);
        let (high, low) = if self.0[a] <= self.0[b] { (a, b) } else { (b, a) };
        if high != low {
            self.0[high] = self.0[high].min(self.0[low] - 1);
            self.0[low] = high as i32;
        }
        high as u32
    }
}
