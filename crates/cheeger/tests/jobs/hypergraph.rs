use std::collections::BTreeSet;

use cheeger::partition::{
    Effort, Method, Objective, Partition, PartitionOptions, partition, partition_hypergraph,
};
use cheeger::{Error, Hypergraph, NONE, generate};
use fastrand::Rng;

use crate::support::*;

const EFFORTS: [Effort; 3] = [Effort::Fast, Effort::Default, Effort::Best];
const OBJECTIVES: [Objective; 2] = [Objective::Cut, Objective::Volume];

fn run(hypergraph: &Hypergraph, k: usize, options: PartitionOptions) -> Partition {
    partition_hypergraph(hypergraph, &PartitionOptions { k, ..options }).unwrap()
}

/// Nets of one to six pins, each within `reach` cells. Pins may repeat.
fn local_nets(cells: u32, count: u32, reach: u32, rng: &mut Rng) -> Vec<Vec<u32>> {
    let net = |_| {
        let first = rng.u32(..cells);
        (0..rng.usize(1..7)).map(|_| (first + rng.u32(..reach)) % cells).collect()
    };
    (0..count).map(net).collect()
}

fn cost(hypergraph: &Hypergraph, labels: &[u32], objective: Objective) -> f64 {
    let most = if objective == Objective::Cut { 1 } else { usize::MAX };
    let cost = |(net, cells): (usize, &[u32])| {
        let parts: BTreeSet<u32> = cells.iter().map(|&cell| labels[cell as usize]).collect();
        hypergraph.net_weight(net) * parts.len().saturating_sub(1).min(most) as f64
    };
    hypergraph.nets().enumerate().map(cost).sum()
}

/// Whether each part has a cell and at most its limit of each whole weight.
fn is_balanced(hypergraph: &Hypergraph, labels: &[u32], shares: &[f64], imbalance: f64) -> bool {
    let width = hypergraph.constraints();
    let weight =
        |v: usize, c: usize| hypergraph.cell_weights().map_or(1.0, |all| all[v * width + c]);
    shares.iter().zip(0..).all(|(share, part)| {
        let cells = members(labels, part);
        let fits = |c: usize| {
            let total: f64 = (0..labels.len()).map(|v| weight(v, c)).sum();
            let target = (total * share / shares.iter().sum::<f64>()).ceil();
            cells.iter().map(|&v| weight(v, c)).sum::<f64>() <= (1.0 + imbalance) * target
        };
        !cells.is_empty() && (0..width).all(fits)
    })
}

#[test]
fn the_measures_can_be_counted_by_hand() {
    let nets = [&[0, 1, 2, 3][..], &[0, 0, 1], &[3], &[], &[2, 3], &[3, 2]];
    let circuit = Hypergraph::new(5, nets).unwrap();
    let circuit = circuit.with_net_weights(vec![2.0, 7.0, 7.0, 7.0, 0.5, 1.0]).unwrap();
    let found = circuit.measure(&[9, 9, 4, 0, 4]).unwrap();
    assert_eq!(
        (found.nets_cut, found.cut, found.connectivity, found.external_degrees),
        (3, 3.5, 5.5, 9.0)
    );
    assert_eq!(circuit.measure(&[9, 9, NONE, 9, 4]).unwrap().nets_cut, 0);
    assert_eq!((circuit.pin_count(), circuit.components().sizes), (11, vec![4, 1]));
}

#[test]
fn bad_hypergraphs_and_impossible_limits_are_refused() {
    let pair = || Hypergraph::new(2, [[0, 1]]).unwrap();
    assert!(Hypergraph::new(2, [[0, 2]]).is_err() && pair().measure(&[0]).is_err());
    for weights in [vec![], vec![-1.0], vec![f64::NAN], vec![f64::MAX]] {
        assert!(pair().with_net_weights(weights).is_err());
    }
    let heavy = pair().with_cell_weights(vec![1.0, 9.0], 1).unwrap();
    let error = partition_hypergraph(&heavy, &Default::default()).unwrap_err();
    assert!(matches!(error, Error::Vertex { vertex: 1, .. }), "{error}");
    assert!(partition_hypergraph(&Hypergraph::new(0, [[]]).unwrap(), &Default::default()).is_err());
}

#[test]
fn tiny_netlists_get_the_optimum_by_enumeration() {
    for_seeds(60, |rng| {
        let (k, objective) = (rng.u32(2..4), OBJECTIVES[rng.usize(..2)]);
        let n = if k == 2 { rng.u32(4..13) } else { rng.u32(4..9) };
        let circuit = Hypergraph::new(n as usize, local_nets(n, 14, n, rng)).unwrap();
        let circuit = circuit.with_net_weights((0..14).map(|_| rng.f64()).collect()).unwrap();
        let all = (0..k.pow(n)).map(|code| (0..n).map(|v| code / k.pow(v) % k).collect::<Vec<_>>());
        let best = all
            .filter(|labels| is_balanced(&circuit, labels, &vec![1.0; k as usize], 0.03))
            .map(|labels| cost(&circuit, &labels, objective))
            .fold(f64::MAX, f64::min);
        let found = run(&circuit, k as usize, PartitionOptions { objective, ..Default::default() });
        assert_close(cost(&circuit, &found.labels, objective), best, 1e-9);
    });
}

#[test]
fn every_option_keeps_the_promise_on_awkward_netlists() {
    for_seeds(60, |rng| {
        let (n, k) = (rng.u32(200..1500), rng.usize(2..8));
        // The last cells are in no net but the one of all cells, if there is one.
        let mut nets = local_nets(n - 20, n, 30, rng);
        nets.extend_from_within(..50);
        nets.extend(rng.bool().then(|| (0..n).collect()));
        nets.extend((0..rng.u32(..3)).map(|step| (0..n - 20).step_by(2 + step as usize).collect()));
        let decades = [0.0, 3.0, 40.0][rng.usize(..3)];
        let weights = nets.iter().map(|_| 10f64.powf(decades * (rng.f64() - 0.5))).collect();
        let mut circuit =
            Hypergraph::new(n as usize, nets).unwrap().with_net_weights(weights).unwrap();
        let width = rng.usize(..3);
        if width > 0 {
            let mut weights: Vec<f64> =
                (0..n as usize * width).map(|_| rng.u8(..4).into()).collect();
            weights[50 * width] = (0.15 * f64::from(n)).floor();
            circuit = circuit.with_cell_weights(weights, width).unwrap();
        }
        let shares: Vec<f64> = (0..k).map(|_| rng.u8(4..6).into()).collect();
        let pin = |v: u32| if v.is_multiple_of(97) { v / 97 % k as u32 } else { NONE };
        let options = PartitionOptions {
            imbalance: if width == 0 && rng.bool() { 0.0 } else { 0.05 },
            effort: EFFORTS[rng.usize(..3)],
            objective: OBJECTIVES[rng.usize(..2)],
            method: if rng.u8(..8) == 0 { Method::Spectral } else { Method::Multilevel },
            targets: Some(shares.clone()),
            fixed: rng.bool().then(|| (0..n).map(pin).collect()),
            seed: rng.u64(..),
            ..Default::default()
        };
        let found = run(&circuit, k, options.clone());
        assert!(is_balanced(&circuit, &found.labels, &shares, options.imbalance));
        let mut pins = options.fixed.iter().flatten().zip(&found.labels);
        assert!(pins.all(|(pin, label)| [NONE, *label].contains(pin)));
        assert_close(found.cut, cost(&circuit, &found.labels, Objective::Cut), 1e-9);
        let connectivity = cost(&circuit, &found.labels, Objective::Volume);
        assert_close(found.nets.unwrap().connectivity, connectivity, 1e-9);
    });
}

/// Blocks in a ring, with one net between neighbours and a clock that reaches every cell.
fn ring_of_blocks(blocks: u32, size: u32, rng: &mut Rng) -> Hypergraph {
    let n = blocks * size;
    let mut names: Vec<u32> = (0..n).collect();
    rng.shuffle(&mut names);
    let mut nets = vec![(0..n).collect::<Vec<_>>()];
    for first in (0..n).step_by(size as usize) {
        let inner = local_nets(size, 4 * size, size, rng).into_iter();
        nets.extend(inner.map(|net| net.into_iter().map(|cell| first + cell).collect()));
        nets.push(vec![first, first + 1, (first + size) % n]);
    }
    nets.iter_mut().flatten().for_each(|cell| *cell = names[*cell as usize]);
    Hypergraph::new(n as usize, nets).unwrap()
}

#[test]
fn planted_blocks_are_found_under_a_clock_net() {
    let circuit = ring_of_blocks(8, 300, &mut Rng::with_seed(0));
    for (effort, objective) in EFFORTS.into_iter().flat_map(|e| OBJECTIVES.map(|o| (e, o))) {
        for k in [2, 8] {
            let found =
                run(&circuit, k, PartitionOptions { effort, objective, ..Default::default() });
            assert_eq!((found.cut, found.communication_volume), (k as f64 + 1.0, 2 * k - 1));
            assert_eq!((found.neighboring_parts, found.disconnected_parts), (vec![k - 1; k], 0));
        }
    }
}

#[test]
fn each_objective_wins_by_its_own_measure() {
    let circuit = Hypergraph::new(600, local_nets(600, 900, 600, &mut Rng::with_seed(1))).unwrap();
    let [cut, volume] = OBJECTIVES.map(|objective| {
        run(&circuit, 8, PartitionOptions { objective, ..Default::default() }).nets.unwrap()
    });
    assert!(cut.cut < volume.cut && volume.connectivity < cut.connectivity, "{cut:?} {volume:?}");
}

#[test]
fn an_old_partition_is_rebalanced_by_moving_little() {
    let circuit =
        Hypergraph::new(3000, local_nets(3000, 5000, 40, &mut Rng::with_seed(2))).unwrap();
    for k in [2, 6] {
        // The first part has 100 cells too many.
        let old = (0..3000u32).map(|v| v.saturating_sub(100) * k / 3000).collect();
        let options =
            PartitionOptions { init: Some(old), migration_cost: 1.0, ..Default::default() };
        let found = run(&circuit, k as usize, options);
        assert!(is_balanced(&circuit, &found.labels, &vec![1.0; k as usize], 0.03));
        assert!((50..250).contains(&found.moved.unwrap().vertices), "{:?}", found.moved);
    }
}

#[test]
fn connected_parts_are_joined_through_their_nets() {
    // A comb, whose teeth the least cut would share out in pieces.
    let teeth = (0..40).flat_map(|t| {
        (0..4).map(move |at| vec![9 * t + 2 * at, 9 * t + 2 * at + 1, 9 * t + 2 * at + 2])
    });
    let spine = (1..40).flat_map(|t| vec![vec![9 * t - 9, 9 * t]; 50]);
    let circuit = Hypergraph::new(360, teeth.chain(spine)).unwrap();
    assert!(run(&circuit, 4, Default::default()).disconnected_parts > 0);
    let found = run(&circuit, 4, PartitionOptions { connected: true, ..Default::default() });
    assert_eq!((found.disconnected_parts, found.cut), (0, 150.0));
}

#[test]
fn a_time_limit_ends_with_the_planted_cut() {
    let circuit = ring_of_blocks(4, 50, &mut Rng::with_seed(3));
    let options =
        PartitionOptions { effort: Effort::Best, time_limit: Some(0.2), ..Default::default() };
    assert_eq!(run(&circuit, 4, options).cut, 5.0);
}

#[test]
fn threads_do_not_change_the_answer() {
    let circuit =
        Hypergraph::new(12_000, local_nets(12_000, 15_000, 300, &mut Rng::with_seed(4))).unwrap();
    for (k, effort) in [(2, Effort::Best), (12, Effort::Default)] {
        let options = PartitionOptions { effort, ..Default::default() };
        assert_repeatable(|| run(&circuit, k, options.clone()).labels);
    }
}

/// On a square grid a diagonal border has as many vertices as a straight one that is √2 times
/// shorter, so the least volume is not where the least cut is.
#[test]
fn a_grids_volume_beats_that_of_square_blocks() {
    let options = PartitionOptions { k: 16, objective: Objective::Volume, ..Default::default() };
    let found = partition(&generate::grid(80, 80).unwrap(), &options).unwrap();
    assert!(found.communication_volume < 2 * 6 * 80, "{}", found.communication_volume);
}
