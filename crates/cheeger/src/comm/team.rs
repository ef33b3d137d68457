//! The ranks that share a graph, and what they do together.

use std::sync::Arc;

use bytemuck::{Pod, cast_slice, cast_slice_mut, zeroed_vec};

use crate::parallel::{self, Share};
use crate::{Error, Result};

/// Messages between ranks. Every rank makes the same calls in the same order, one at a time.
pub trait Communicator: Send + Sync {
    /// This rank, from 0.
    fn rank(&self) -> usize;

    /// The number of ranks.
    fn ranks(&self) -> usize;

    /// Sends to and receives from the listed ranks, whose messages have these exact lengths.
    fn exchange(&self, sends: &[(usize, &[u8])], receives: &mut [(usize, &mut [u8])]);

    /// Fills `all` with `own` of each rank in turn. It has the same length on each.
    fn all_gather(&self, own: &[u8], all: &mut [u8]);

    /// Sends `own[r]` to rank `r`, and fills `received[r]` from it.
    fn all_to_all(&self, own: &[u64], received: &mut [u64]);

    /// Adds up the values of all ranks. Each must get the same bits.
    fn sum(&self, values: &mut [f64]);
}

/// The ranks of a job. On one machine there are none, and every step here costs nothing.
#[derive(Clone, Copy, Default)]
pub struct Team<'a>(Option<&'a dyn Communicator>);

impl<'a> Team<'a> {
    /// The ranks of a communicator.
    pub fn new(communicator: &'a Arc<dyn Communicator>) -> Self {
        Self(Some(&**communicator))
    }

    /// Whether the job runs on one machine.
    pub fn is_alone(self) -> bool {
        self.0.is_none()
    }

    /// This rank.
    pub fn rank(self) -> usize {
        self.0.map_or(0, Communicator::rank)
    }

    /// The number of ranks.
    pub fn ranks(self) -> usize {
        self.0.map_or(1, Communicator::ranks)
    }

    /// Replaces each value by its sum over the ranks.
    pub fn add_up(self, values: &mut [f64]) {
        if let Some(communicator) = self.0.filter(|_| !values.is_empty()) {
            communicator.sum(values);
        }
    }

    /// The sum over the ranks of each value.
    pub fn sums(self, mut values: Vec<f64>) -> Vec<f64> {
        self.add_up(&mut values);
        values
    }

    /// The sum over the ranks.
    pub fn sum(self, value: f64) -> f64 {
        let mut values = [value];
        self.add_up(&mut values);
        values[0]
    }

    /// The sum over the ranks of a count, exact below 2⁵³.
    pub fn count(self, count: usize) -> usize {
        self.sum(count as f64) as usize
    }

    /// The sum over the ranks of each count.
    pub fn counts(self, counts: Vec<usize>) -> Vec<usize> {
        if self.is_alone() {
            return counts;
        }
        self.sums(counts.into_iter().map(|count| count as f64).collect())
            .into_iter()
            .map(|sum| sum as usize)
            .collect()
    }

    /// Whether it holds on any rank.
    pub fn any(self, holds: bool) -> bool {
        self.count(usize::from(holds)) > 0
    }

    /// The greatest over the ranks.
    pub fn max(self, value: f64) -> f64 {
        self.each(value).into_iter().fold(value, f64::max)
    }

    /// The value of each rank.
    pub fn each<T: Pod>(self, value: T) -> Vec<T> {
        let mut all = vec![value; self.ranks()];
        if let Some(communicator) = self.0 {
            communicator.all_gather(cast_slice(&[value]), cast_slice_mut(&mut all));
        }
        all
    }

    /// Where the items of each rank start in the list of all, and then where that ends.
    pub fn starts(self, count: usize) -> Vec<u64> {
        let ends = self.each(count as u64).into_iter().scan(0, |end, count| {
            *end += count;
            Some(*end)
        });
        std::iter::once(0).chain(ends).collect()
    }

    /// Sends `parcels[r]` to rank `r`, and returns what each rank sent here.
    pub fn route<T: Pod>(self, mut parcels: Vec<Vec<T>>) -> Vec<Vec<T>> {
        let own = std::mem::take(&mut parcels[self.rank()]);
        let mut received = self.deliver(&parcels.iter().map(Vec::as_slice).collect::<Vec<_>>());
        received[self.rank()] = own;
        received
    }

    fn deliver<T: Pod>(self, parcels: &[&[T]]) -> Vec<Vec<T>> {
        let Some(communicator) = self.0 else { return vec![Vec::new()] };
        let mut lengths = vec![0; parcels.len()];
        communicator.all_to_all(
            &parcels.iter().map(|parcel| parcel.len() as u64).collect::<Vec<_>>(),
            &mut lengths,
        );
        let mut received: Vec<Vec<T>> =
            lengths.iter().map(|&length| zeroed_vec(length as usize)).collect();
        let sends = parcels.iter().map(|parcel| cast_slice::<T, u8>(parcel)).enumerate();
        let receives =
            received.iter_mut().map(|parcel| cast_slice_mut::<T, u8>(parcel)).enumerate();
        communicator.exchange(
            &sends.filter(|(_, bytes)| !bytes.is_empty()).collect::<Vec<_>>(),
            &mut receives.filter(|(_, bytes)| !bytes.is_empty()).collect::<Vec<_>>(),
        );
        received
    }

    /// Replaces each question by the `answer` that the rank `holder(question)` gives to it.
    pub fn ask(
        self,
        questions: &mut [u64],
        holder: impl Fn(u64) -> usize,
        answer: impl Fn(u64) -> u64,
    ) {
        // Asking in rounds bounds the memory of the messages.
        const ROUND: usize = 1 << 19;
        let rounds = self.max(questions.len().div_ceil(ROUND) as f64) as usize;
        let mut lots = questions.chunks_mut(ROUND);
        for _ in 0..rounds {
            let (lot, mut parcels) =
                (lots.next().unwrap_or_default(), vec![Vec::new(); self.ranks()]);
            for question in lot.iter_mut() {
                let rank = holder(*question);
                parcels[rank].push(std::mem::replace(question, rank as u64));
            }
            let mut parcels = self.route(parcels);
            parcels.iter_mut().flatten().for_each(|question| *question = answer(*question));
            let mut answers: Vec<_> = self.route(parcels).into_iter().map(Vec::into_iter).collect();
            lot.iter_mut().for_each(|rank| *rank = answers[*rank as usize].next().unwrap_or(0));
        }
    }

    /// The values of every rank, one rank after the other.
    pub fn gather<T: Pod>(self, values: &[T]) -> Vec<T> {
        let mut all = self.deliver(
            &(0..self.ranks())
                .map(|rank| if rank == self.rank() { &[] } else { values })
                .collect::<Vec<_>>(),
        );
        all[self.rank()] = values.to_vec();
        all.concat()
    }

    /// Runs two jobs: at once on one machine, and in turn where they may call other ranks.
    pub(crate) fn both<A: Send, B: Send>(
        self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.is_alone() { crate::parallel::join(first, second) } else { (first(), second()) }
    }

    /// The values of one rank.
    pub fn broadcast<T: Pod>(self, from: usize, values: &[T]) -> Vec<T> {
        self.gather(if self.rank() == from { values } else { &[] })
    }

    /// The first rank with the least value.
    pub fn least(self, value: [f64; 2]) -> usize {
        let all = self.each(value);
        (1..all.len()).fold(0, |best, rank| if all[rank] < all[best] { rank } else { best })
    }

    /// The message of the first rank that has one, on every rank.
    pub fn first_message(self, message: Option<String>) -> Option<String> {
        let first = self.each(u8::from(message.is_some())).iter().position(|&has| has == 1)?;
        Some(
            String::from_utf8_lossy(&self.broadcast(first, message.unwrap_or_default().as_bytes()))
                .into_owned(),
        )
    }

    /// Fails on every rank if one of them lacks memory, or its solver has failed.
    pub(crate) fn agree(self, own: Option<&Error>) -> Result<()> {
        let Some(message) = self.first_message(own.map(Error::to_string)) else { return Ok(()) };
        let [needed, residual] = match own {
            Some(&Error::Memory { needed, .. }) => [needed, 0.0],
            Some(&Error::NotConverged { residual, .. }) => [0.0, residual],
            _ => [0.0; 2],
        }
        .map(|figure| self.max(figure));
        Err(if needed > 0.0 {
            Error::Memory { needed, message }
        } else {
            Error::NotConverged { residual, message }
        })
    }

    /// Runs jobs that may each talk to the other ranks: at once on one machine, else in turn.
    pub(crate) fn run<T: Send, R: Send>(
        self,
        items: impl Iterator<Item = T>,
        job: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        if self.is_alone() { items.par_try(job) } else { items.map(job).collect() }
    }

    /// `Σ term(i)` over `0..n` of every rank.
    pub(crate) fn total(self, n: usize, term: impl Fn(usize) -> f64 + Sync) -> f64 {
        self.sum(parallel::sum(n, term))
    }
}
