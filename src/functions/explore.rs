//! The functions of `sql/explore/`.

mod grain;

use anyhow::{Result, bail, ensure};

use crate::kernels::dense::Dense;
use crate::kernels::documents::Documents;
use crate::kernels::map::{Island, islands, places};
use crate::kernels::members::Members;
use crate::kernels::vectors::Vectors;
use crate::sqlite::{Registry, Value};

/// Laying out takes time in the square of the number of islands, and of each one's documents.
const MAX_POINTS: usize = 5_000;

struct Islands {
    islands: Vec<Island>,
    documents: usize,
}

pub fn register(registry: Registry<'_>) -> Result<()> {
    registry.kernel("map_islands", 2, |args| {
        let (vectors, members) = (args.object::<Vectors>(0)?, args.object::<Members>(1)?);
        let (groups, documents) = (members.groups(), members.rows.len());
        let sizes = || groups.iter().map(Vec::len).filter(|&size| size > 0);
        ensure!(sizes().chain([sizes().count()]).all(|size| size <= MAX_POINTS), "map a smaller sample");
        Ok(Islands { islands: islands(dense(&vectors, documents)?, groups), documents })
    })?;
    registry.rows("map_places", "docs, points, islands", "Doc, X, Y", |args| {
        let (documents, vectors) = (args.object::<Documents>(0)?, args.object::<Vectors>(1)?);
        let islands = args.object::<Islands>(2)?;
        ensure!(islands.documents == documents.len(), "the islands are of other documents");
        let places = places(dense(&vectors, documents.len())?, &islands.islands).into_iter();
        Ok(places.map(|(row, place)| [documents.docs[row].doc.into(), place.x.into(), place.y.into()]).collect())
    })?;

    registry.aggregate::<grain::Sample>("column_grain", 1)?;
    registry.scalar("value_group", 2, |args| match (args.text(0), args.text(1)) {
        (Some(value), grain) => grain::group(value.trim(), grain.as_deref().unwrap_or("value")),
        (None, _) => Ok(Value::Null),
    })
}

fn dense(vectors: &Vectors, documents: usize) -> Result<&Dense> {
    match vectors {
        Vectors::Dense(points, _) if points.height() == documents => Ok(points),
        _ => bail!("the points must be dense, and of the same documents"),
    }
}
