//! Lists of nearest neighbours.

/// The distances behind a graph of points, which its scale-free weights leave out. Points are
/// the distinct ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Nearest {
    /// They are longer than the graph needs, since a density from few points is noisy.
    pub lists: Lists,
    /// How many entries of each list show whether a boundary is a bottleneck.
    pub wide: usize,
    pub bridges: Vec<Bridge>,
}

/// An edge between groups that share no neighbours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bridge {
    pub ends: [u32; 2],
    /// Its squared length.
    pub square: f32,
    pub weight: f64,
}

impl Nearest {
    /// The same with each point at its place in a permutation.
    pub fn renumbered(&self, places: &[u32]) -> Self {
        let (width, order) = (self.lists.width, super::inverse(places));
        let mut lists = Lists::new(places.len(), width);
        crate::parallel::fill_chunks(&mut lists.entries, 1024 * width, &|first, entries| {
            for (list, &point) in entries.chunks_mut(width).zip(&order[first / width..]) {
                for (entry, near) in list.iter_mut().zip(self.lists.of(point as usize)) {
                    *entry = Near::new(near.square(), places[near.point()] as usize);
                }
            }
        });
        let moved = |bridge: &Bridge| Bridge {
            ends: bridge.ends.map(|end| places[end as usize]),
            ..*bridge
        };
        Self { lists, wide: self.wide, bridges: self.bridges.iter().map(moved).collect() }
    }
}

impl super::Graph {
    pub(crate) fn with_nearest(self, nearest: Nearest) -> Self {
        Self { nearest: Some(nearest.into()), ..self }
    }

    pub(crate) fn nearest(&self) -> Option<&Nearest> {
        self.nearest.as_deref()
    }
}

/// A point with its squared distance, packed so that integer order is order by distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Near(u64);

impl Near {
    /// Further than any point.
    pub const NOTHING: Self = Self((f32::INFINITY.to_bits() as u64) << 32 | u32::MAX as u64);

    /// `square` must not be negative.
    #[inline(always)]
    pub fn new(square: f32, point: usize) -> Self {
        Self(u64::from(square.to_bits()) << 32 | point as u64)
    }

    #[inline(always)]
    pub fn square(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    #[inline(always)]
    pub fn point(self) -> usize {
        self.0 as u32 as usize
    }
}

/// Puts `near` in its place in an ascending list, dropping the last entry, and returns that
/// place. It is the length of the list if `near` is too far.
#[inline(always)]
pub fn insert(list: &mut [Near], near: Near) -> usize {
    let mut place = list.len();
    if list.last().is_some_and(|&last| near < last) {
        place -= 1;
        while place > 0 && near < list[place - 1] {
            list[place] = list[place - 1];
            place -= 1;
        }
        list[place] = near;
    }
    place
}

/// For each point, its `width` nearest, ascending.
#[derive(Clone, Debug, PartialEq)]
pub struct Lists {
    pub entries: Vec<Near>,
    pub width: usize,
    /// The point that each list belongs to, and the inverse. Both are empty for lists in order.
    owners: Vec<u32>,
    places: Vec<u32>,
}

impl Lists {
    pub fn new(points: usize, width: usize) -> Self {
        let entries = crate::parallel::tabulate(points * width, |_| Near::NOTHING);
        Self { entries, width, owners: Vec::new(), places: Vec::new() }
    }

    #[inline(always)]
    pub fn of(&self, point: usize) -> &[Near] {
        self.at(self.place(point))
    }

    /// The list that is stored at `place`.
    #[inline(always)]
    pub fn at(&self, place: usize) -> &[Near] {
        &self.entries[place * self.width..][..self.width]
    }

    /// Where a point's list is stored.
    #[inline(always)]
    pub fn place(&self, point: usize) -> usize {
        self.places.get(point).map_or(point, |&place| place as usize)
    }

    /// The point whose list is stored at `place`. Points that are close there tend to be
    /// neighbours, so that a pass in this order stays in the cache.
    #[inline(always)]
    pub fn owner(&self, place: usize) -> usize {
        self.owners.get(place).map_or(place, |&point| point as usize)
    }

    /// Gives the list at `i` to the point `owners[i]`.
    pub fn owned_by(self, owners: Vec<u32>) -> Self {
        Self { places: super::inverse(&owners), owners, ..self }
    }
}
