//! The array of options.

use std::ops::RangeInclusive;

use crate::{Index, Result, require};

/// The length of the array.
pub const SLOTS: usize = 40;

/// The slots, in METIS 5.1's order.
#[derive(Clone, Copy)]
pub enum Slot {
    Ptype = 0,
    Objtype = 1,
    Ctype = 2,
    Iptype = 3,
    Rtype = 4,
    Niter = 6,
    Ncuts = 7,
    Seed = 8,
    Minconn = 10,
    Contig = 11,
    Compress = 12,
    Ccorder = 13,
    Pfactor = 14,
    Nseps = 15,
    Ufactor = 16,
    Numbering = 17,
}

/// The caller's options. Empty for the defaults.
#[derive(Clone, Copy)]
pub struct Options(pub &'static [Index]);

impl Options {
    fn given(self, slot: Slot) -> Option<Index> {
        self.0.get(slot as usize).copied().filter(|&value| value != -1)
    }

    fn within(self, slot: Slot, range: RangeInclusive<Index>) -> Result<Option<Index>> {
        require(self.given(slot).is_none_or(|value| range.contains(&value)))?;
        Ok(self.given(slot))
    }

    /// An option that is 0 or 1.
    pub fn flag(self, slot: Slot, default: bool) -> Result<bool> {
        Ok(self.within(slot, 0..=1)?.map_or(default, |value| value == 1))
    }

    /// An option that is positive.
    pub fn count(self, slot: Slot, default: usize) -> Result<usize> {
        Ok(self.within(slot, 1..=Index::MAX)?.map_or(default, |value| value as usize))
    }

    /// The imbalance, whose default is given in thousandths.
    pub fn imbalance(self, default: usize) -> Result<f64> {
        Ok(self.count(Slot::Ufactor, default)? as f64 / 1000.0)
    }

    pub fn seed(self) -> u64 {
        self.given(Slot::Seed).map_or(0, |seed| seed as u64)
    }

    /// The number of the first vertex, part and position.
    pub fn base(self) -> Result<Index> {
        Ok(self.flag(Slot::Numbering, false)?.into())
    }

    /// Refuses values that METIS would, in options that have no effect here.
    pub fn check_unused(self, is_ordering: bool) -> Result<()> {
        self.flag(Slot::Ctype, false)?;
        self.within(Slot::Iptype, 0..=4)?;
        self.within(Slot::Rtype, 0..=3)?;
        self.count(Slot::Niter, 1)?;
        if is_ordering {
            self.flag(Slot::Compress, false)?;
            self.flag(Slot::Ccorder, false)?;
            self.within(Slot::Pfactor, 0..=Index::MAX)?;
            self.imbalance(1)?;
        } else {
            self.flag(Slot::Minconn, false)?;
        }
        Ok(())
    }
}
