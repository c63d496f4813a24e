//! The functions of `sql/methods/kmeans_fit.sql`.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::kernels::documents::Documents;
use crate::kernels::kmeans::{Centres, mean_centres, nearest_centres, seed_centres};
use crate::kernels::lsa::{first_dimensions, lsa};
use crate::kernels::members::Members;
use crate::kernels::vectors::Vectors;
use crate::kernels::weighting::Weighting;
use crate::model::Scorer;
use crate::model::embedded::Embedded;
use crate::model::linear::Linear;
use crate::sqlite::{Args, Registry, Value};

pub fn register(registry: Registry<'_>) -> Result<()> {
    registry.kernel("tf_idf", 1, |args| {
        let documents = args.object::<Documents>(0)?;
        Ok(Vectors::Sparse(Weighting::tf_idf(&documents).apply(&documents)))
    })?;
    registry.kernel("lsa", 4, |args| match &*args.object(0)? {
        Vectors::Sparse(weighted) => Ok(lsa(weighted, args.size(1)?, args.size(2)?.clamp(1, 100), args.get(3)?)),
        Vectors::Dense(..) => bail!("the vectors are dense already"),
    })?;
    registry.kernel("first_dimensions", 2, |args| match &*args.object(0)? {
        Vectors::Dense(points, projection) => Ok(first_dimensions(points, projection.as_ref(), args.size(1)?.max(1))),
        Vectors::Sparse(_) => bail!("the vectors must be dense"),
    })?;
    registry.scalar("sample_points", 2, |args| {
        Ok(args.object::<Vectors>(0)?.sample(args.size(1)?).map_or_else(|| args.value(0), Value::object))
    })?;
    registry.kernel("kmeans_seeds", 3, |args| {
        let (vectors, k) = (args.object::<Vectors>(0)?, args.size(1)?);
        ensure!((1..=vectors.len()).contains(&k), "k must be from 1 to {}", vectors.len());
        Ok(seed_centres(&vectors, k, args.get(2)?))
    })?;
    registry.kernel("kmeans_assign", 2, |args| {
        vectors_and_centres(args, 0).map(|(vectors, centres)| nearest_centres(&vectors, &centres))
    })?;
    registry.kernel("kmeans_centres", 2, |args| {
        let (vectors, members) = (args.object::<Vectors>(0)?, args.object::<Members>(1)?);
        ensure!(vectors.len() == members.rows.len(), "the memberships are of other documents");
        Ok(mean_centres(&vectors, &members))
    })?;
    registry.kernel("centre_scorer", 3, |args| {
        let (documents, (vectors, centres)) = (args.object(0)?, vectors_and_centres(args, 1)?);
        match *vectors {
            Vectors::Dense(_, None) => Embedded::from_centres(&documents, &vectors, &centres).map(Scorer::Embedded),
            _ => Linear::from_centres(&vectors, &centres).map(Scorer::Linear),
        }
    })
}

fn vectors_and_centres(args: Args<'_>, first: usize) -> Result<(Arc<Vectors>, Arc<Centres>)> {
    let (vectors, centres) = (args.object::<Vectors>(first)?, args.object::<Centres>(first + 1)?);
    ensure!(vectors.dimensions() == centres.0.height(), "the centres are of other vectors");
    Ok((vectors, centres))
}
