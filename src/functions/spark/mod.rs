//! The functions of `sql/spark/`. EM's state becomes blobs, which pass between processes.

mod block;
mod sums;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::kernels::em::EmData;
use crate::kernels::members::{Members, SHARES, Share};
use crate::model::{Model, Scorer};
use crate::sqlite::{Args, Registry};
use block::Block;
use sums::Sums;

pub fn register(registry: Registry<'_>) -> Result<()> {
    registry.scalar("spark_block", 2, |args| {
        let Scorer::Linear(linear) = &*args.object::<Model>(0)?.scorer else { bail!("the model is not a mixture") };
        to_blob(&Block::new(&*args.object(1)?, linear.weighting.clone()))
    })?;
    registry.kernel("spark_weights", 1, |args| from_blob::<Block>(args, 0)?.weights())?;

    registry.scalar("spark_members_bytes", 1, |args| {
        let members = args.object::<Members>(0)?;
        let rows = members.rows.iter().map(|shares| shares.map(|share| (share.cluster, share.weight)));
        to_blob(&(members.k, rows.collect::<Vec<_>>()))
    })?;
    registry.kernel("spark_members_load", 1, |args| {
        let (k, rows): (usize, Vec<[(u32, f32); SHARES]>) = from_blob(args, 0)?;
        ensure!(rows.as_flattened().iter().all(|&(cluster, _)| (cluster as usize) < k), "a cluster is out of range");
        let rows = rows.iter().map(|shares| shares.map(|(cluster, weight)| Share { cluster, weight }));
        Ok(Members { k, rows: rows.collect(), fit: 0.0 })
    })?;

    registry.scalar("spark_sums", 3, |args| {
        let (data, members) = (args.object::<EmData>(0)?, args.object::<Members>(1)?);
        ensure!(data.weights.by_doc.height() == members.rows.len(), "the memberships are of other documents");
        to_blob(&Sums::new(&data, &members, args.real(2)?))
    })?;
    registry.scalar("spark_sums_add", 2, |args| to_blob(&from_blob::<Sums>(args, 0)?.add(from_blob(args, 1)?)?))?;
    registry.scalar("spark_sums_moved", 1, |args| Ok(from_blob::<Sums>(args, 0)?.moved()))?;
    registry.kernel("spark_m_step", 2, |args| from_blob::<Sums>(args, 0)?.m_step(args.real(1)? as f32))
}

/// These blobs last for one job, so they carry no version.
fn to_blob(state: &impl Serialize) -> Result<Vec<u8>> {
    Ok(postcard::to_stdvec(state)?)
}

fn from_blob<T: DeserializeOwned>(args: Args<'_>, index: usize) -> Result<T> {
    let bytes = args.raw(index).as_blob().unwrap_or_default();
    postcard::from_bytes(bytes).with_context(|| format!("argument {} is not the right blob", index + 1))
}
