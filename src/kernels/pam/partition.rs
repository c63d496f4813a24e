//! Every document with its medoid, whether or not it was in the sample that chose the medoids.

use foldhash::HashSet;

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
        Self::around(documents, vectors, medoids)
    }

    /// `medoids` are rows of the documents, in rising order.
    pub fn around(documents: &Documents, vectors: &Vectors, medoids: Vec<usize>) -> Self {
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

/// Memberships that hold only each cluster's medoid. Points have unit length, so the one with the least
/// total dissimilarity to its cluster is the one nearest to the cluster's sum. No two medoids are
/// copies: a cluster with nothing else takes the document that its own cluster would miss least.
pub fn central(documents: &Documents, vectors: &Vectors, members: &Members) -> Members {
    let own = |row, products: &mut [f32]| members.cluster(row).map_or(f32::MIN, |cluster| products[cluster]);
    let closeness = vectors.map_products(&vectors.cluster_sums(members), own);
    let (mut clusters, mut taken) = (vec![None; documents.len()], HashSet::default());
    for (cluster, group) in members.groups().into_iter().enumerate() {
        let is_free = |&row: &usize| !taken.contains(&documents.docs[row].fingerprint);
        let nearest = group.into_iter().filter(is_free).min_by(|&a, &b| closeness[b].total_cmp(&closeness[a]));
        let stray = || (0..documents.len()).filter(is_free).min_by(|&a, &b| closeness[a].total_cmp(&closeness[b]));
        if let Some(row) = nearest.or_else(stray) {
            taken.insert(documents.docs[row].fingerprint);
            clusters[row] = Some(cluster);
        }
    }
    Members::hard(members.k, clusters, 0.0)
}
