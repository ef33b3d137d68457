//! The part of the plan that is the same for every effort.

crate::tuning::tuning! {
    GREEDY: Greedy {
        /// The largest core on which greedy elimination, which is quadratic, is tried as a whole.
        core: usize = 3000,
        /// Minimum degree runs beside the dissection below this many edges. Above it, it waits,
        /// since the two together would take a third more memory.
        side_by_side_edges: usize = 1_000_000,
        /// A pass that copies the graph must remove one vertex in this many.
        worthwhile: usize = 25,
    }

    SEPARATOR_SEARCH: SeparatorSearch {
        /// The vertices from which a graph gets the middle and the long search. A caller that
        /// recurses asks for many small separators, and few that matter.
        sizes: [usize; 2] = [1000, 8000],
        /// With fewer vertices, the time of the call matters more than the separator.
        tiny: usize = 200,
    }
}
