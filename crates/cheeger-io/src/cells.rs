//! A circuit's cells among the vertices of the graph that stands in for it.

use std::borrow::Cow;

use cheeger::{Hypergraph, NONE};

use crate::{Dataset, Result};

impl Dataset<'_> {
    /// If the input is a circuit, its nets over the cells that were kept. Those are the first
    /// vertices of the graph, in the same order.
    pub fn kept_netlist(&self) -> Result<Option<Cow<'_, Hypergraph>>> {
        let Some(all) = &self.netlist else { return Ok(None) };
        let rows: Vec<usize> = (0..self.graph.vertex_count()).map_while(|v| self.row(v)).collect();
        if rows.len() == all.cell_count() {
            return Ok(Some(Cow::Borrowed(all)));
        }
        let (mut cells, width) = (vec![NONE; all.cell_count()], all.constraints());
        rows.iter().zip(0..).for_each(|(&row, cell)| cells[row] = cell);
        let nets = all.nets().map(|net| {
            net.iter()
                .map(|&row| cells[row as usize])
                .filter(|&cell| cell != NONE)
                .collect::<Vec<_>>()
        });
        let mut kept = Hypergraph::new(rows.len(), nets)?
            .with_net_weights((0..all.net_count()).map(|net| all.net_weight(net)).collect())?;
        if let Some(weights) = all.cell_weights() {
            let weights = rows.iter().flat_map(|&row| &weights[row * width..][..width]);
            kept = kept.with_cell_weights(weights.copied().collect(), width)?;
        }
        Ok(Some(Cow::Owned(kept)))
    }

    /// Labels for every vertex of the graph, from those of the kept cells.
    pub fn with_net_centres(&self, mut labels: Vec<u32>) -> Vec<u32> {
        labels.resize(self.graph.vertex_count(), 0);
        self.label_helpers(&mut labels);
        labels
    }
}
