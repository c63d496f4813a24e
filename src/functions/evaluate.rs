//! The functions of `sql/judge/`.

use std::sync::Arc;

use anyhow::Result;

use super::thesis::weights_and_members;
use crate::kernels::evaluate::ClusterSums;
use crate::kernels::members::Members;
use crate::kernels::weighting::Weights;
use crate::sqlite::{Registry, Rows};

/// Clusters that are being judged, with the sums that both measures need.
struct Judged {
    weights: Arc<Weights>,
    members: Arc<Members>,
    sums: ClusterSums,
}

pub fn register(registry: Registry<'_>) -> Result<()> {
    registry.kernel("cluster_sums", 2, |args| {
        let (weights, members) = weights_and_members(args)?;
        Ok(Judged { sums: ClusterSums::new(&weights, &members), weights, members })
    })?;
    registry.rows("silhouette_rows", "sums", "Doc, Cluster, Silhouette, Neighbour", |args| {
        let judged = args.object::<Judged>(0)?;
        let silhouettes = judged.sums.silhouettes(&judged.weights, &judged.members);
        let rows = judged.weights.documents.rows_by_doc();
        Ok(Rows::new(rows.len(), move |at, column| {
            let silhouette = silhouettes[rows[at]].as_ref();
            match column {
                0 => judged.weights.documents.docs[rows[at]].doc.into(),
                1 => judged.members.cluster(rows[at]).into(),
                2 => silhouette.map(|silhouette| silhouette.width).into(),
                _ => silhouette.map(|silhouette| silhouette.neighbour).into(),
            }
        }))
    })?;
    registry.rows("coherence_rows", "sums", "Cluster, Coherence", |args| {
        let judged = args.object::<Judged>(0)?;
        let coherences = judged.sums.coherences(&judged.weights).into_iter().enumerate();
        Ok(coherences.filter_map(|(cluster, coherence)| Some([cluster.into(), coherence?.into()])).collect())
    })
}
