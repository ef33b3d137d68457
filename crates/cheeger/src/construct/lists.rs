//! Many short lists of indices in one allocation.

use crate::Result;
use crate::error::ensure;

/// Lists of indices, such as the corners of polygons or the pins of nets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lists {
    ends: Vec<usize>,
    items: Vec<u32>,
}

impl Lists {
    /// Adds an item to the list that the next [`close`](Self::close) ends.
    #[inline]
    pub fn add(&mut self, item: u32) {
        self.items.push(item);
    }

    /// Ends a list, and gives its length.
    #[inline]
    pub fn close(&mut self) -> usize {
        self.ends.push(self.items.len());
        self.get(self.count() - 1).len()
    }

    /// Adds all the lists of another.
    pub fn append(&mut self, other: &Self) {
        let base = self.items.len();
        self.ends.extend(other.ends.iter().map(|end| base + end));
        self.items.extend_from_slice(&other.items);
    }

    /// The number of lists.
    #[inline]
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// One list.
    #[inline]
    pub fn get(&self, index: usize) -> &[u32] {
        &self.items[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    /// Every list in turn.
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.count()).map(|index| self.get(index))
    }

    /// The items of all lists.
    pub fn items(&self) -> &[u32] {
        &self.items
    }

    /// The items of all lists, to renumber.
    pub fn items_mut(&mut self) -> &mut [u32] {
        &mut self.items
    }

    /// Refuses an item that is not below `count`.
    pub(super) fn check_below(&self, count: usize, what: &str) -> Result<()> {
        let needed = self.items.iter().max().map_or(0, |&largest| largest as usize + 1);
        ensure!(
            needed <= count,
            Input,
            "{what} {} (from 0) is used, but there are only {count}; correct the index",
            needed - 1
        );
        Ok(())
    }

    /// For each item below `count`, the lists that hold it, ascending.
    pub(super) fn transposed(&self, count: usize) -> Self {
        let mut ends = vec![0; count];
        self.items.iter().for_each(|&item| ends[item as usize] += 1);
        let mut total = 0;
        ends.iter_mut().for_each(|end| total += std::mem::replace(end, total));
        let mut items = vec![0; total];
        for (index, list) in self.iter().enumerate() {
            for &item in list {
                items[ends[item as usize]] = index as u32;
                ends[item as usize] += 1;
            }
        }
        Self { ends, items }
    }
}

impl<L: AsRef<[u32]>> FromIterator<L> for Lists {
    fn from_iter<I: IntoIterator<Item = L>>(all: I) -> Self {
        let mut lists = Self::default();
        for list in all {
            lists.items.extend_from_slice(list.as_ref());
            lists.close();
        }
        lists
    }
}
