//! The parts that each net touches, in memory that does not grow with the number of parts.

use super::Nets;

/// A part, and the pins that a net has in it.
#[derive(Clone, Copy, Default)]
pub struct Share {
    pub part: u32,
    pub pins: u32,
}

/// For each net, its pins in each part that it touches, by ascending part.
pub struct Spans {
    /// Where the shares of each net start, and their number. It has room for one for each pin.
    rows: Vec<(u32, u32)>,
    shares: Vec<Share>,
}

impl Spans {
    pub fn new(nets: &Nets, labels: &[u32]) -> Self {
        let rows = nets.pins.offsets[..nets.pins.count()].iter().map(|&start| (start, 0)).collect();
        let mut spans = Self { rows, shares: vec![Share::default(); nets.pins.items.len()] };
        let mut parts = Vec::new();
        for (pins, (start, count)) in nets.pins.rows().zip(&mut spans.rows) {
            let (part, shares) = (labels[pins[0] as usize], &mut spans.shares[*start as usize..]);
            if pins.iter().all(|&pin| labels[pin as usize] == part) {
                (shares[0], *count) = (Share { part, pins: pins.len() as u32 }, 1);
                continue;
            }
            parts.clear();
            parts.extend(pins.iter().map(|&pin| labels[pin as usize]));
            parts.sort_unstable();
            for (share, run) in shares.iter_mut().zip(parts.chunk_by(|a, b| a == b)) {
                (*share, *count) = (Share { part: run[0], pins: run.len() as u32 }, *count + 1);
            }
        }
        spans
    }

    #[inline(always)]
    pub fn of(&self, net: usize) -> &[Share] {
        let (start, count) = self.rows[net];
        &self.shares[start as usize..][..count as usize]
    }

    /// The pins of a net in a part.
    #[inline(always)]
    pub fn pins(&self, net: usize, part: u32) -> u32 {
        let shares = self.of(net);
        shares
            .get(place(shares, part))
            .filter(|share| share.part == part)
            .map_or(0, |share| share.pins)
    }

    /// Moves one pin of a net, and returns how many others it left behind and how many it met.
    #[inline(always)]
    pub fn shift(&mut self, net: usize, from: u32, to: u32) -> (u32, u32) {
        let (shares, mut count) =
            (&mut self.shares[self.rows[net].0 as usize..], self.rows[net].1 as usize);
        let at = place(&shares[..count], from);
        shares[at].pins -= 1;
        let left = shares[at].pins;
        if left == 0 {
            let mut carried = Share::default();
            shares[at..count]
                .iter_mut()
                .rev()
                .for_each(|share| std::mem::swap(share, &mut carried));
            count -= 1;
        }
        let at = place(&shares[..count], to);
        if at == count || shares[at].part != to {
            let mut carried = Share { part: to, pins: 0 };
            count += 1;
            shares[at..count].iter_mut().for_each(|share| std::mem::swap(share, &mut carried));
        }
        shares[at].pins += 1;
        self.rows[net].1 = count as u32;
        (left, shares[at].pins - 1)
    }
}

/// Where a part is among the shares, or would be.
#[inline(always)]
fn place(shares: &[Share], part: u32) -> usize {
    match shares.len() {
        ..8 => shares.iter().take_while(|share| share.part < part).count(),
        _ => shares.partition_point(|share| share.part < part),
    }
}
