//! The functions of `sql/methods/em_fit.sql`.

use anyhow::{Result, ensure};

use crate::kernels::em::{EmData, e_step, m_step, prune};
use crate::model::Scorer;
use crate::model::embedded::Embedded;
use crate::model::linear::Linear;
use crate::sqlite::{Args, Registry};

pub fn register(registry: Registry<'_>) -> Result<()> {
    registry.kernel("em_weights", 1, |args| Ok(EmData::new(&*args.object(0)?)))?;
    registry.kernel("em_m_step", 3, |args| {
        Ok(m_step(&*args.object(0)?, &*args.object(1)?, positive(args, 2, "smoothing")?))
    })?;
    registry.kernel("em_e_step", 4, |args| {
        Ok(e_step(&*args.object(0)?, &*args.object(1)?, &*args.object(2)?, positive(args, 3, "sharpness")?))
    })?;
    registry.kernel("em_prune", 5, |args| {
        let sharpness = positive(args, 3, "sharpness")?;
        Ok(prune(&*args.object(0)?, &*args.object(1)?, &*args.object(2)?, sharpness, args.size(4)?))
    })?;
    registry.kernel("em_scorer", 2, |args| {
        let (data, mixture) = (args.object(0)?, args.object(1)?);
        let of_words = || Scorer::Linear(Linear::from_mixture(&data, &mixture));
        Ok(Embedded::from_mixture(&data, &mixture).map_or_else(of_words, Scorer::Embedded))
    })
}

fn positive(args: Args<'_>, index: usize, name: &str) -> Result<f32> {
    let number = args.real(index)?;
    ensure!((1e-6..=1e6).contains(&number), "{name} must be from 0.000001 to 1000000, not {number}");
    Ok(number as f32)
}
