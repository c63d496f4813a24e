//! Every document with its medoid, whether or not it was in the sample that chose the medoids.

use super::{Medoids, Nearest};
use crate::kernels::documents::Documents;
use crate::kernels::members::Members;
use crate::kernels::vectors::Vectors;

pub struct Partition {
    /// Rows of the documents, in rising order.
    pub medoids: Vec<usize>,
    pub nearest: Vec<Nearest>,
}

impl Partition {
    pub fn new(documents: &Documents, vectors: &Vectors, chosen: &Medoids) -> Self {
        let sampled = &chosen.matrix.sample.rows;
        let medoids: Vec<_> = chosen.objects.iter().map(|&object| sampled[object]).collect();
        if sampled.len() == documents.len() {
            return Self { medoids, nearest: chosen.nearest.clone() };
        }
        let fingerprint = |row: usize| documents.docs[row].fingerprint;
        let nearest = vectors.map_products(&vectors.as_columns(&medoids), |row, cosines| {
            // A medoid's copies are its own, even where another medoid is as near.
            let own = medoids.binary_search_by_key(&fingerprint(row), |&medoid| fingerprint(medoid)).ok();
            let diss = |(place, &cosine)| if own == Some(place) { 0.0 } else { (1.0 - f64::from(cosine)).max(0.0) };
            Nearest::among(cosines.iter().enumerate().map(diss), own)
        });
        Self { medoids, nearest }
    }

    pub fn loss(&self) -> f64 {
        self.nearest.iter().map(|nearest| nearest.diss).sum()
    }

    pub fn members(&self) -> Members {
        Members::hard(self.medoids.len(), self.nearest.iter().map(|nearest| Some(nearest.first)), -self.loss())
    }
}
