//! Moving rows to other ranks, and answers back.

use bytemuck::Pod;

use super::{Rows, Team};
use crate::comm::owner;
use crate::parallel;

/// Where a rank's vertices came from.
pub struct Migration {
    /// The caller's first vertex on each rank.
    starts: Vec<u64>,
    /// The caller's number of each vertex that is here now.
    pub origins: Vec<u64>,
}

impl Migration {
    /// Sends each row to the rank of its `(rank, key)`, where rows are ordered by key.
    pub fn new(
        team: Team<'_>,
        rows: &mut Rows,
        starts: Vec<u64>,
        places: &[(u32, u32)],
        constraints: usize,
    ) -> Self {
        let first = starts[team.rank()];
        let heads = send(team, places, |v, parcel| {
            parcel.push([u64::from(places[v].1), first + v as u64, rows.row(v).len() as u64])
        });
        let mut order: Vec<(u64, u32)> =
            heads.iter().zip(0..).map(|(head, at)| (head[0], at)).collect();
        parallel::sort(&mut order);
        let mut begins = vec![0; heads.len() + 1];
        (0..heads.len()).for_each(|at| begins[at + 1] = begins[at] + heads[at][2] as usize);
        let ordered = || order.iter().map(|&(_, at)| at as usize);
        let migration = Self { origins: ordered().map(|at| heads[at][1]).collect(), starts };
        drop(heads);

        let new_first = team.starts(order.len())[team.rank()];
        let names =
            migration.send_back(team, &(new_first..).take(order.len()).collect::<Vec<_>>(), 1);
        team.ask(
            &mut rows.neighbors,
            |u| owner(&migration.starts, u),
            |u| names[(u - first) as usize],
        );
        drop(names);
        let old = std::mem::take(rows);
        let row = |v: usize| old.offsets[v] as usize..old.offsets[v + 1] as usize;
        let span = |at: usize| begins[at]..begins[at + 1];
        rows.neighbors = carry(team, places, old.neighbors, row, ordered().map(span));
        if team.any(!old.weights.is_empty()) {
            rows.weights = carry(team, places, old.weights, row, ordered().map(span));
        }
        let own = |v: usize| v * constraints..(v + 1) * constraints;
        rows.vertex_weights = carry(team, places, old.vertex_weights, own, ordered().map(own));
        rows.offsets.push(0);
        ordered().for_each(|at| {
            rows.offsets.push(rows.offsets[rows.offsets.len() - 1] + span(at).len() as u32)
        });
        migration
    }

    /// Returns `width` values for each vertex to the rank and the place that it came from.
    pub fn send_back<T: Pod>(&self, team: Team<'_>, values: &[T], width: usize) -> Vec<T> {
        let places: Vec<(u32, u32)> =
            self.origins.iter().map(|&origin| (owner(&self.starts, origin) as u32, 0)).collect();
        let homes = send(team, &places, |v, parcel| {
            parcel.push((self.origins[v] - self.starts[places[v].0 as usize]) as u32)
        });
        let arrived = send(team, &places, |v, parcel| {
            parcel.extend_from_slice(&values[v * width..][..width])
        });
        let mut out = bytemuck::zeroed_vec(arrived.len());
        for (&home, row) in homes.iter().zip(arrived.chunks(width.max(1))) {
            out[home as usize * width..][..width].copy_from_slice(row);
        }
        out
    }
}

/// What `pack` makes of each vertex, on that vertex's new rank.
fn send<T: Pod>(
    team: Team<'_>,
    places: &[(u32, u32)],
    pack: impl Fn(usize, &mut Vec<T>),
) -> Vec<T> {
    let mut parcels = vec![Vec::new(); team.ranks()];
    places.iter().enumerate().for_each(|(v, place)| pack(v, &mut parcels[place.0 as usize]));
    drop(pack);
    let mut arrived = Vec::new();
    team.route(parcels).into_iter().for_each(|parcel| arrived.extend(parcel));
    arrived
}

/// Sends the values in each vertex's `span`, and lays out the spans that arrive in this `order`.
fn carry<T: Pod>(
    team: Team<'_>,
    places: &[(u32, u32)],
    values: Vec<T>,
    span: impl Fn(usize) -> std::ops::Range<usize>,
    order: impl Iterator<Item = std::ops::Range<usize>>,
) -> Vec<T> {
    let arrived = send(team, places, move |v, parcel| parcel.extend_from_slice(&values[span(v)]));
    let mut out = Vec::with_capacity(arrived.len());
    order.for_each(|span| out.extend_from_slice(&arrived[span]));
    out
}
