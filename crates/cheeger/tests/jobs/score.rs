use cheeger::{Agreement, Graph, NONE, ScoreOptions, match_labels, score};

use crate::support::*;

#[test]
fn every_bound_holds_for_random_partitions() {
    for_seeds(80, |rng| {
        let (n, laplacian) = (rng.usize(4..120), LAPLACIANS[rng.usize(..3)]);
        let (graph, k) = (connected(n, rng.usize(..3), 2.0, rng), rng.u32(2..5));
        let labels: Vec<u32> =
            (0..n as u32).map(|v| if v < k { v } else { rng.u32(..k) }).collect();
        let found = score(
            &graph,
            &labels,
            &ScoreOptions { laplacian: Some(laplacian), ..Default::default() },
        )
        .unwrap();
        let bounds = &found.bounds;
        assert_close(found.cut, cut(&graph, &labels), 1e-12);
        assert_close(found.dirichlet_energy, dense_energy(&graph, laplacian, &labels, k), 1e-5);
        let steepest = graph
            .degrees()
            .iter()
            .zip(laplacian.masses(&graph).unwrap())
            .map(|(d, m)| d / m)
            .fold(0.0, f64::max);
        let mut chains = vec![
            vec![bounds.cut_lower, found.cut, bounds.cut_upper],
            vec![bounds.energy_lower, found.dirichlet_energy, bounds.energy_upper],
            vec![bounds.lower, found.ratio],
        ];
        for (j, &value) in found.dirichlet_eigenvalues.iter().enumerate() {
            chains.push(vec![bounds.dirichlet_lower[j], value, bounds.dirichlet_upper[j]]);
            chains.push(vec![value, bounds.local_cheeger[j], (2.0 * steepest * value).sqrt()]);
        }
        chains
            .iter()
            .flat_map(|chain| chain.windows(2))
            .for_each(|pair| assert_at_most(pair[0], pair[1]));
    });
}

#[test]
fn the_measures_of_a_ring_can_be_counted_by_hand() {
    let found = score(&cycle(8), &[5, 5, 5, 7, 7, 5, 9, 9], &Default::default()).unwrap();
    assert_eq!(
        (found.cut, found.communication_volume, found.disconnected_parts, found.imbalance),
        (4.0, 8, 1, 0.5)
    );
    assert_eq!((found.sizes, found.neighboring_parts), (vec![4, 2, 2], vec![2, 1, 1]));
    assert_eq!((found.normalized_cut, found.ratio_cut, found.modularity), (1.5, 3.0, 0.125));
    assert!(
        score(&Graph::from_edges(2, [(0, 1)]).unwrap(), &[0, NONE], &Default::default()).is_err()
    );
}

#[test]
fn agreement_can_be_counted_by_hand() {
    let found = Agreement::new(&[0, 0, 1, 2, 9], &[4, 4, 6, 6, NONE]).unwrap();
    assert_eq!((found.accuracy, found.purity), (0.75, 1.0));
    assert_close(found.adjusted_rand, 4.0 / 7.0, 1e-12);
    assert_close(found.nmi, 0.8, 1e-12);
}

#[test]
fn the_matching_is_the_best_by_enumeration() {
    for_seeds(200, |rng| {
        let [from, to] =
            [4, rng.u32(1..5)].map(|count| (0..30).map(|_| rng.u32(..count)).collect::<Vec<_>>());
        let agreeing = |names: &[u32]| {
            from.iter().zip(&to).filter(|(a, b)| names[**a as usize] == **b).count()
        };
        let maps = (0..256).map(|code| [0, 2, 4, 6].map(|shift| code >> shift & 3));
        let best = maps
            .filter(|map| (0..4).all(|name| map.contains(&name)))
            .map(|map| agreeing(&map))
            .max();
        assert_eq!(Some(agreeing(&match_labels(&from, &to))), best);
    });
}

#[test]
fn a_loose_tolerance_leaves_the_lower_bounds_true() {
    for_seeds(6, |rng| {
        let (graph, labels) = planted(&[500, 400, 300], 2, rng);
        let [loose, tight] = [0.9, 1e-6].map(|tolerance| {
            let options = cheeger::ScoreOptions { tolerance, ..Default::default() };
            score(&graph, &labels, &options).unwrap()
        });
        assert_at_most(loose.bounds.lower, tight.eigenvalues[1] / 2.0);
        assert_at_most(loose.bounds.energy_lower, tight.eigenvalues.iter().sum());
    });
}
