//! The functions of `sql/methods/em_fit.sql`.

use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::kernels::documents::Documents;
use crate::kernels::em::{EmData, Mixture, e_step, m_step, prune};
use crate::kernels::members::Members;
use crate::model::Scorer;
use crate::model::embedded::Embedded;
use crate::model::linear::Linear;
use crate::sqlite::{Args, Registry};

pub fn register(registry: Registry<'_>) -> Result<()> {
    registry.kernel("em_weights", 1, |args| Ok(EmData::new(&*args.object(0)?)))?;
    registry.kernel("em_focus", 3, |args| {
        let ((data, members), documents) = (data_and_members(args, 1)?, args.object::<Documents>(2)?);
        let shape = (documents.len(), documents.words.len());
        ensure!(shape == (members.rows.len(), data.background.len()), "the weights are of other documents");
        Ok(data.focused(&documents, &members))
    })?;
    registry.kernel("em_m_step", 3, |args| {
        let (data, members) = data_and_members(args, 1)?;
        Ok(m_step(&data, &members, positive(args, 2, "smoothing")?))
    })?;
    registry.kernel("em_e_step", 4, |args| {
        let (data, mixture, members) = fitted(args)?;
        Ok(e_step(&data, &mixture, &members, positive(args, 3, "sharpness")?))
    })?;
    registry.kernel("em_prune", 5, |args| {
        let sharpness = positive(args, 3, "sharpness")?;
        let (data, mixture, members) = fitted(args)?;
        Ok(prune(&data, &mixture, &members, sharpness, args.size(4)?))
    })?;
    registry.kernel("em_scorer", 2, |args| {
        let (data, mixture) = (args.object(0)?, args.object(1)?);
        let of_words = || Scorer::Linear(Linear::from_mixture(&data, &mixture));
        Ok(Embedded::from_mixture(&data, &mixture).map_or_else(of_words, Scorer::Embedded))
    })
}

/// The first argument, and memberships of the same documents.
pub(super) fn data_and_members(args: Args<'_>, index: usize) -> Result<(Arc<EmData>, Arc<Members>)> {
    let (data, members) = (args.object::<EmData>(0)?, args.object::<Members>(index)?);
    ensure!(data.weights.by_doc.height() == members.rows.len(), "the memberships are of other documents");
    Ok((data, members))
}

fn fitted(args: Args<'_>) -> Result<(Arc<EmData>, Arc<Mixture>, Arc<Members>)> {
    let (mixture, (data, members)) = (args.object::<Mixture>(1)?, data_and_members(args, 2)?);
    let shape = (mixture.log_lift.height(), mixture.log_lift.width());
    ensure!(shape == (data.background.len(), members.k), "the mixture is of other words or clusters");
    Ok((data, mixture, members))
}

fn positive(args: Args<'_>, index: usize, name: &str) -> Result<f32> {
    let number = args.real(index)?;
    ensure!((1e-6..=1e6).contains(&number), "{name} must be from 0.000001 to 1000000, not {number}");
    Ok(number as f32)
}
