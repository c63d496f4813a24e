//! The functions of `sql/methods/pam.sql`.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::cluster_count;
use crate::kernels::documents::Documents;
use crate::kernels::kmeans::Centres;
use crate::kernels::members::Members;
use crate::kernels::pam::dissimilarity::{Dissimilarities, Sample};
use crate::kernels::pam::partition::{Partition, central};
use crate::kernels::pam::{Medoids, Swap};
use crate::kernels::vectors::Vectors;
use crate::kernels::weighting::Weights;
use crate::sqlite::{Args, Registry, Rows};

pub fn register(registry: Registry<'_>) -> Result<()> {
    register_steps(registry)?;
    register_results(registry)
}

fn register_steps(registry: Registry<'_>) -> Result<()> {
    registry.kernel("pam_sample", 5, |args| {
        let (size, best) = (args.size(1)?, args.optional_object::<Partition>(4)?);
        let kept = best.as_ref().map_or(&[][..], |best| &best.medoids);
        Ok(Sample::draw(&*args.object(0)?, size, cluster_count(args, 2, size)?, args.get(3)?, kept))
    })?;
    registry.kernel("word_dissimilarities", 2, |args| {
        let (weights, sample) = (args.object::<Weights>(0)?, args.object::<Sample>(1)?);
        sample.check(weights.documents.len())?;
        Ok(Dissimilarities::of_words(&weights, &sample))
    })?;
    registry.kernel("point_dissimilarities", 2, |args| match &*args.object(0)? {
        Vectors::Dense(points, _) => {
            let sample = args.object::<Sample>(1)?;
            sample.check(points.height())?;
            Ok(Dissimilarities::of_points(points, &sample))
        }
        Vectors::Sparse(_) => bail!("the vectors must be dense"),
    })?;

    registry.kernel("pam_no_medoids", 1, |args| Ok(Medoids::new(args.object(0)?, Vec::new())))?;
    registry.kernel("pam_add_medoid", 1, |args| Ok(args.object::<Medoids>(0)?.with_best_added()))?;
    registry.kernel("pam_best_swap", 1, |args| Ok(args.object::<Medoids>(0)?.best_swap()))?;
    registry.scalar("pam_swap_cost", 1, |args| Ok(args.object::<Option<Swap>>(0)?.map(|swap| swap.cost)))?;
    registry.kernel("pam_swap", 2, |args| match *args.object::<Option<Swap>>(1)? {
        Some(swap) => Ok(args.object::<Medoids>(0)?.swapped(swap)),
        None => bail!("every document is a medoid"),
    })?;

    registry.kernel("pam_random_medoids", 3, |args| {
        let matrix = args.object::<Dissimilarities>(0)?;
        Ok(Medoids::random(matrix.clone(), cluster_count(args, 1, matrix.len())?, args.get(2)?))
    })?;
    registry.kernel("pam_swap_eagerly", 1, |args| Ok(args.object::<Medoids>(0)?.swapped_eagerly()))?;
    registry.scalar("pam_loss", 1, |args| Ok(args.object::<Medoids>(0)?.loss()))
}

/// The arguments `docs, vectors, members`.
fn same_documents(args: Args<'_>) -> Result<(Arc<Documents>, Arc<Vectors>, Arc<Members>)> {
    let (documents, vectors) = (args.object::<Documents>(0)?, args.object::<Vectors>(1)?);
    let members = args.object::<Members>(2)?;
    let is_same = documents.len() == vectors.len() && documents.len() == members.rows.len();
    ensure!(is_same, "the vectors or the memberships are of other documents");
    Ok((documents, vectors, members))
}

fn register_results(registry: Registry<'_>) -> Result<()> {
    registry.kernel("pam_partition", 3, |args| {
        let (documents, vectors) = (args.object::<Documents>(0)?, args.object::<Vectors>(1)?);
        let medoids = args.object::<Medoids>(2)?;
        ensure!(documents.len() == vectors.len(), "the vectors are of other documents");
        medoids.matrix.sample.check(documents.len())?;
        Ok(Partition::new(&documents, &vectors, &medoids))
    })?;
    registry.kernel("pam_central", 3, |args| {
        let (documents, vectors, members) = same_documents(args)?;
        Ok(central(&documents, &vectors, &members))
    })?;
    registry.kernel("pam_partition_around", 3, |args| {
        let (documents, vectors, medoids) = same_documents(args)?;
        let rows: Vec<_> = (0..documents.len()).filter(|&row| medoids.cluster(row).is_some()).collect();
        ensure!(rows.len() == medoids.k && medoids.k > 0, "each cluster needs one medoid");
        Ok(Partition::around(&documents, &vectors, rows))
    })?;
    registry.scalar("partition_loss", 1, |args| Ok(args.object::<Partition>(0)?.loss()))?;
    registry.kernel("partition_members", 1, |args| Ok(args.object::<Partition>(0)?.members()))?;

    // Takes memberships that hold each cluster's medoid and nothing else.
    registry.kernel("medoid_centres", 2, |args| {
        let (vectors, medoids) = (args.object::<Vectors>(0)?, args.object::<Members>(1)?);
        let rows: Vec<_> = medoids.groups().into_iter().flatten().collect();
        ensure!(rows.len() == medoids.k && vectors.len() == medoids.rows.len(), "each cluster needs one medoid");
        Ok(Centres(vectors.as_columns(&rows)))
    })?;

    registry.rows("partition_rows", "docs, partition", "Doc, Medoid, Diss, Diss2, Position", |args| {
        let (documents, partition) = (args.object::<Documents>(0)?, args.object::<Partition>(1)?);
        ensure!(documents.len() == partition.nearest.len(), "the partition is of other documents");
        let rows = documents.rows_by_doc();
        Ok(Rows::new(rows.len(), move |at, column| {
            let nearest = partition.nearest[rows[at]];
            match column {
                0 => documents.docs[rows[at]].doc.into(),
                1 => documents.docs[partition.medoids[nearest.first]].doc.into(),
                2 => nearest.diss.into(),
                3 => (partition.medoids.len() > 1).then_some(nearest.diss2).into(),
                _ => (rows[at] + 1).into(),
            }
        }))
    })?;
    registry.rows("dissimilarity_rows", "docs, matrix", "Doc1, Doc2, Diss", |args| {
        let (documents, matrix) = (args.object::<Documents>(0)?, args.object::<Dissimilarities>(1)?);
        matrix.sample.check(documents.len())?;
        let mut docs: Vec<_> = matrix.sample.rows.iter().map(|&row| documents.docs[row].doc).zip(0..).collect();
        docs.sort_unstable();
        Ok(Rows::new(docs.len() * docs.len(), move |at, column| {
            let (first, second) = (docs[at / docs.len()], docs[at % docs.len()]);
            match column {
                0 => first.0.into(),
                1 => second.0.into(),
                _ => matrix.row(first.1)[second.1].into(),
            }
        }))
    })
}
