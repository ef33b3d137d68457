//! The approximate minimum degree ordering.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::amd;

/// The row at each position, for a symmetric pattern that has no repeats and no diagonal. `None`
/// if memory or 31-bit indices run out.
pub fn minimum_degree(offsets: &[u32], rows: &[u32]) -> Option<Vec<u32>> {
    let n = offsets.len() - 1;
    // The upper triangle is enough, and faer wants it sorted.
    let (mut ends, mut upper) = (vec![0], Vec::with_capacity(rows.len() / 2));
    for (column, range) in (0..).zip(offsets.windows(2)) {
        let start = upper.len();
        upper.extend(rows[range[0] as usize..range[1] as usize].iter().filter(|&&i| i < column));
        upper[start..].sort_unstable();
        ends.push(upper.len() as u32);
    }
    i32::try_from(rows.len() + rows.len() / 5 + n).ok()?;
    let pattern = SymbolicSparseColMatRef::new_checked(n, n, &ends, None, &upper);
    let mut scratch = MemBuffer::try_new(amd::order_scratch::<u32>(n, upper.len())).ok()?;
    let (mut order, mut positions) = (vec![0; n], vec![0; n]);
    let stack = MemStack::new(&mut scratch);
    amd::order(&mut order, &mut positions, pattern, Default::default(), stack).ok()?;
    Some(order)
}
