//! The steps of PAM: BUILD and SWAP (Kaufman and Rousseeuw, 1990; thesis 4.4), and the eager swaps
//! of FasterPAM (Schubert and Rousseeuw, 2021). An object is a row of the dissimilarity matrix.

pub mod dissimilarity;
pub mod partition;

use std::sync::Arc;

use rayon::prelude::*;

use super::order::{TIE, first_smallest, shuffled};
use dissimilarity::Dissimilarities;

/// Stands for the dissimilarity to a medoid that does not exist. No cosine gives more than 2.
const FAR: f64 = 4.0;

/// An object's two nearest medoids, as places in the list of medoids, and its dissimilarities to them.
#[derive(Clone, Copy)]
pub struct Nearest {
    pub first: usize,
    second: usize,
    pub diss: f64,
    pub diss2: f64,
}

impl Nearest {
    /// From the dissimilarity to each medoid. `own` is the place of an object that is a medoid.
    fn among(dissimilarities: impl Iterator<Item = f64> + Clone, own: Option<usize>) -> Self {
        let first = own.or_else(|| first_smallest(dissimilarities.clone())).unwrap_or_default();
        let mut nearest = Self { first, second: first, diss: FAR, diss2: FAR };
        for (place, diss) in dissimilarities.enumerate() {
            nearest.diss = nearest.diss.min(diss);
            if place != first && diss < nearest.diss2 {
                (nearest.second, nearest.diss2) = (place, diss);
            }
        }
        nearest
    }
}

#[derive(Clone, Copy)]
pub struct Swap {
    /// The place of the medoid that leaves.
    place: usize,
    object: usize,
    /// T, the change in the total dissimilarity.
    pub cost: f64,
}

#[derive(Clone)]
pub struct Medoids {
    pub matrix: Arc<Dissimilarities>,
    /// In rising order, which is the order of ties.
    objects: Vec<usize>,
    nearest: Vec<Nearest>,
}

impl Medoids {
    pub fn new(matrix: Arc<Dissimilarities>, mut objects: Vec<usize>) -> Self {
        objects.sort_unstable();
        let mut medoids = Self { matrix, objects, nearest: Vec::new() };
        let objects = (0..medoids.matrix.len()).into_par_iter().with_min_len(256);
        medoids.nearest = objects.map(|object| medoids.nearest_to(object)).collect();
        medoids
    }

    /// k random objects, no two of them copies.
    pub fn random(matrix: Arc<Dissimilarities>, k: usize, seed: i64) -> Self {
        let objects = shuffled(matrix.len(), seed).into_iter().filter(|&object| !matrix.is_copy(object));
        Self::new(matrix.clone(), objects.take(k).collect())
    }

    fn nearest_to(&self, object: usize) -> Nearest {
        let dissimilarities = self.objects.iter().map(|&medoid| self.matrix.row(medoid)[object]);
        Nearest::among(dissimilarities, self.objects.iter().position(|&medoid| medoid == object))
    }

    pub fn loss(&self) -> f64 {
        self.nearest.iter().map(|nearest| nearest.diss).sum()
    }

    fn candidates(&self) -> Vec<usize> {
        (0..self.matrix.len()).filter(|object| !self.objects.contains(object)).collect()
    }

    /// One turn of BUILD: adds the object that leaves the least total dissimilarity.
    pub fn with_best_added(&self) -> Self {
        let candidates = self.candidates();
        let loss_with = |&object: &usize| {
            self.matrix.row(object).iter().zip(&self.nearest).map(|(diss, nearest)| diss.min(nearest.diss)).sum()
        };
        let losses: Vec<f64> = candidates.par_iter().map(loss_with).collect();
        let best = first_smallest(losses.iter().copied()).map(|at| candidates[at]);
        Self::new(self.matrix.clone(), self.objects.iter().copied().chain(best).collect())
    }

    /// For each medoid, what removing it would cost if nothing took its place.
    fn removal_costs(&self) -> Vec<f64> {
        let mut costs = vec![0.0; self.objects.len()];
        self.nearest.iter().for_each(|nearest| costs[nearest.first] += nearest.diss2 - nearest.diss);
        costs
    }

    /// The cost of swapping `object` for each medoid, in one pass over the objects.
    fn swap_costs(&self, object: usize, removal_costs: &[f64]) -> Vec<f64> {
        let (mut costs, mut shared) = (removal_costs.to_vec(), 0.0);
        for (&diss, nearest) in self.matrix.row(object).iter().zip(&self.nearest) {
            if diss < nearest.diss2 {
                shared += (diss - nearest.diss).min(0.0);
                costs[nearest.first] += diss.max(nearest.diss) - nearest.diss2;
            }
        }
        costs.iter_mut().for_each(|cost| *cost += shared);
        costs
    }

    /// The cheapest of all swaps. A tie goes to the first object, and then to the first medoid.
    pub fn best_swap(&self) -> Option<Swap> {
        let (candidates, removal_costs) = (self.candidates(), self.removal_costs());
        let least_cost = |&object: &usize| self.swap_costs(object, &removal_costs).into_iter().fold(f64::MAX, f64::min);
        let least_costs: Vec<_> = candidates.par_iter().map(least_cost).collect();
        let least = least_costs.iter().copied().fold(f64::MAX, f64::min);
        let object = candidates[first_smallest(least_costs.iter().copied())?];
        let costs = self.swap_costs(object, &removal_costs);
        let place = costs.iter().position(|&cost| cost <= least + TIE)?;
        Some(Swap { place, object, cost: costs[place] })
    }

    pub fn swapped(&self, swap: Swap) -> Self {
        let mut objects = self.objects.clone();
        if let Some(medoid) = objects.get_mut(swap.place) {
            *medoid = swap.object;
        }
        Self::new(self.matrix.clone(), objects)
    }

    /// One pass of FasterPAM: each object in turn takes a medoid's place, if that lowers the total.
    pub fn swapped_eagerly(&self) -> Self {
        let (mut medoids, mut removal_costs) = (self.clone(), self.removal_costs());
        for object in (0..self.matrix.len()).filter(|&object| !self.matrix.is_copy(object)) {
            let costs = medoids.swap_costs(object, &removal_costs);
            let Some(place) = first_smallest(costs.iter().copied()).filter(|&place| costs[place] < -TIE) else {
                continue;
            };
            medoids.objects[place] = object;
            for (other, &diss) in self.matrix.row(object).iter().enumerate() {
                let nearest = medoids.nearest[other];
                if nearest.first == place || nearest.second == place || diss < nearest.diss2 {
                    medoids.nearest[other] = medoids.nearest_to(other);
                }
            }
            removal_costs = medoids.removal_costs();
        }
        Self::new(medoids.matrix, medoids.objects)
    }
}
