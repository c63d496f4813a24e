//! Documents with embeddings: as points for k-means and PAM, and as a second view for EM.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::dense::Dense;
use super::documents::{Document, Documents, fingerprint};
use super::lsa::principal_components;
use super::members::{Members, Shares, used};
use super::simd::{dot, normalise};
use super::sparse::Sparse;
use super::vectors::Vectors;

/// Embeddings as they are stored, by `Doc`.
#[derive(Default)]
pub struct EmbeddingList(pub HashMap<i64, Vec<f32>>);

/// What a run makes of its embeddings.
#[derive(Serialize, Deserialize)]
pub struct Space {
    pub embedder: String,
    /// Of the documents that the run was fitted to. What all of them share tells no topic from another.
    pub mean: Vec<f32>,
    /// What EM multiplies a cosine by, before adding it to the words' score.
    pub weight: f32,
}

/// An embedding less the mean, at unit length.
pub struct Point {
    pub space: Arc<Space>,
    pub values: Vec<f32>,
}

impl EmbeddingList {
    fn of(&self, document: &Document) -> Result<&[f32]> {
        Ok(self.0.get(&document.doc).with_context(|| format!("document {} has no embedding", document.doc))?)
    }
}

/// So that copies are documents with the same words and the same embedding.
fn embedding_fingerprint(embedding: &[f32]) -> u64 {
    fingerprint((0..).zip(embedding.iter().copied()))
}

impl Space {
    pub fn fitted(documents: &Documents, list: &EmbeddingList, embedder: String, weight: f32) -> Result<Self> {
        let mut embeddings: Vec<_> = documents.docs.iter().map(|document| list.of(document)).collect::<Result<_>>()?;
        embeddings.par_sort_by_cached_key(|embedding| embedding_fingerprint(embedding));
        let mut sums = vec![0.0; embeddings.first().map_or(0, |first| first.len())];
        for embedding in &embeddings {
            sums.iter_mut().zip(*embedding).for_each(|(sum, &value)| *sum += f64::from(value));
        }
        Ok(Self { embedder, mean: sums.iter().map(|sum| (sum / embeddings.len() as f64) as f32).collect(), weight })
    }

    pub fn embed(self: &Arc<Self>, document: &Document, embedding: &[f32]) -> Result<Document> {
        let (given, wanted) = (embedding.len(), self.mean.len());
        ensure!(given == wanted, "an embedding has {given} dimensions, and the run's have {wanted}");
        let mut values: Vec<_> = embedding.iter().zip(&self.mean).map(|(value, mean)| value - mean).collect();
        normalise(&mut values);
        Ok(Document {
            fingerprint: document.fingerprint.wrapping_add(embedding_fingerprint(embedding)),
            point: Some(Arc::new(Point { space: self.clone(), values })),
            ..*document
        })
    }
}

impl Documents {
    /// The documents that `keep` takes, each with its point, in the order of their new fingerprints.
    pub fn embedded(
        &self,
        list: &EmbeddingList,
        space: &Arc<Space>,
        keep: impl Fn(usize, &Document) -> bool,
    ) -> Result<Self> {
        let embed = |(row, document)| Ok((space.embed(document, list.of(document)?)?, row));
        let mut rows: Vec<_> = self.docs.iter().enumerate().map(embed).collect::<Result<_>>()?;
        rows.retain(|(document, row)| keep(*row, document));
        rows.sort_by_key(|(document, _)| document.fingerprint);
        let (docs, rows): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let lengths: Vec<_> = rows.iter().map(|&row| self.counts.row(row).len()).collect();
        let counts = Sparse::from_rows(self.words.len(), &lengths, |at, entries| {
            entries.extend(self.counts.row(rows[at]).iter().map(|(word, count)| (word as u32, count)));
        });
        Ok(Self::new(docs, self.words.clone(), counts))
    }

    pub fn space(&self) -> Option<&Arc<Space>> {
        Some(&self.docs.first()?.point.as_ref()?.space)
    }

    pub fn points(&self) -> Option<Dense> {
        let width = self.space()?.mean.len();
        Some(Dense::from_rows(self.len(), width, |row, cells| {
            self.docs[row].point.iter().for_each(|point| cells[..width].copy_from_slice(&point.values));
        }))
    }

    /// Where EM starts: LSA dimensions, beside as many principal components of the embeddings, or `least`.
    pub fn points_beside(&self, lsa: &Dense, lsa_share: f32, least: usize, seed: i64) -> Option<Dense> {
        let components = principal_components(&self.points()?, lsa.width().max(least), seed);
        let weight = self.space()?.weight;
        let joined = Dense::from_rows(self.len(), lsa.width() + components.width(), |row, cells| {
            let words = lsa.row(row).iter().map(|value| lsa_share * value);
            let values = words.chain(components.row(row).iter().map(|value| weight * value));
            cells.iter_mut().zip(values).for_each(|(cell, value)| *cell = value);
        });
        Some(joined.with_unit_rows())
    }
}

/// EM's view of the embeddings.
pub struct EmPoints {
    pub space: Arc<Space>,
    vectors: Vectors,
}

/// S, the sum of each cluster's points. A point's likeness to a cluster is e·S / √(|S|² + 1): the cosine,
/// but that a cluster of one or two is trusted less.
pub struct Directions {
    /// A column for each cluster.
    sums: Dense,
    squares: Vec<f32>,
    sizes: Vec<f32>,
}

impl EmPoints {
    pub fn of(documents: &Documents) -> Option<Self> {
        Some(Self { space: documents.space()?.clone(), vectors: Vectors::Dense(documents.points()?, None) })
    }

    pub fn directions(&self, members: &Members) -> Directions {
        let sums = self.vectors.cluster_sums(members);
        let by_cluster = sums.transposed();
        let squares = (0..members.k).map(|cluster| dot(by_cluster.row(cluster), by_cluster.row(cluster))).collect();
        Directions { sums, squares, sizes: members.sizes().iter().map(|&size| size as f32).collect() }
    }

    /// Each cluster's weighted likeness to the documents from `first` on, with their own `shares` taken out.
    pub fn scores(&self, directions: &Directions, first: usize, shares: &[Shares]) -> Vec<f32> {
        let (Directions { sums, squares, sizes }, weight) = (directions, self.space.weight);
        // Centred points sum to about zero, so unrelated ones have a cosine of −1 / (n − 1). Unless that
        // is given back, an empty cluster looks best to every document of a tiny corpus.
        let chance = 1.0 / (self.vectors.len().max(2) - 1) as f32;
        let mut scores = vec![0.0; shares.len() * sums.stride()];
        if let Vectors::Dense(points, _) = &self.vectors {
            points.product_rows(first, sums, &mut scores);
        }
        let mut own_squares = squares.clone();
        for (products, shares) in scores.chunks_mut(sums.stride()).zip(shares) {
            own_squares.copy_from_slice(squares);
            for (cluster, share) in used(shares) {
                own_squares[cluster] = (squares[cluster] - share * (2.0 * products[cluster] - share)).max(0.0);
                products[cluster] -= share * (1.0 + chance);
            }
            products.iter_mut().zip(sizes).for_each(|(product, size)| *product += chance * size);
            products
                .iter_mut()
                .zip(&own_squares)
                .for_each(|(product, square)| *product *= weight / (square + 1.0).sqrt());
        }
        scores
    }
}

impl Directions {
    /// For each cluster, the vector whose product with a point is their likeness.
    pub fn centres(&self) -> Vec<Vec<f32>> {
        let by_cluster = self.sums.transposed();
        let centre = |(cluster, square): (usize, &f32)| {
            by_cluster.row(cluster).iter().map(|sum| sum / (square + 1.0).sqrt()).collect()
        };
        self.squares.iter().enumerate().map(centre).collect()
    }
}
