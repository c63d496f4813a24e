//! Making, storing and applying models.

mod runs;
mod topics;

use anyhow::{Context, Result, ensure};

use crate::kernels::documents::Documents;
use crate::model::{Model, Placements};
use crate::sqlite::{Registry, Rows, Value};

pub fn register(registry: Registry<'_>) -> Result<()> {
    runs::register(registry)?;
    topics::register(registry)?;
    registry.kernel("model_new", 3, |args| {
        let model = Model::new(&*args.object(0)?, args.get(1)?, args.object(2)?);
        model.check().map(|()| model)
    })?;
    registry.scalar("model_bytes", 1, |args| args.object::<Model>(0)?.to_bytes())?;
    registry.scalar("model_checksum", 1, |args| Model::checksum(args.raw(0).as_blob()?).context("not a model"))?;
    registry.plain_scalar(
        "model_load",
        1,
        Box::new(|args| Model::from_bytes(args.raw(0).as_blob().unwrap_or_default()).map(Value::object)),
    )?;
    registry.kernel("model_matrix", 3, |args| {
        let model = args.object::<Model>(0)?;
        let least_words = usize::from(model.embedded().is_none());
        Ok(Documents::in_vocabulary(&*args.object(1)?, &*args.object(2)?, &model.vocabulary.stems, least_words))
    })?;
    registry.kernel("model_following", 3, |args| {
        args.object::<Model>(0)?.following(&*args.object(1)?, &*args.object(2)?)
    })?;
    registry.kernel("model_filled", 3, |args| args.object::<Model>(0)?.filled(&*args.object(1)?, &*args.object(2)?))?;
    registry.kernel("model_place", 2, |args| args.object::<Model>(0)?.place(&*args.object(1)?))?;

    registry.kernel("placed_members", 1, |args| Ok(args.object::<Placements>(0)?.members()))?;
    registry.rows("placed_sizes", "placed", "Component, Size", |args| {
        let placed = args.object::<Placements>(0)?;
        Ok(placed.sizes.iter().enumerate().map(|(component, &size)| [component.into(), size.into()]).collect())
    })?;
    registry.rows("placed_rows", "docs, placed", "Doc, Component, Score", |args| {
        let (documents, placed) = (args.object::<Documents>(0)?, args.object::<Placements>(1)?);
        ensure!(documents.len() == placed.rows.len(), "the placements are of other documents");
        let rows = documents.rows_by_doc();
        Ok(Rows::new(rows.len(), move |at, column| {
            let (component, score) = placed.rows[rows[at]].best;
            match column {
                0 => documents.docs[rows[at]].doc.into(),
                1 => component.into(),
                _ => score.into(),
            }
        }))
    })
}
