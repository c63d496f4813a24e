//! A model as bytes: `DWM`, a version byte, an 8-byte XXH3 checksum, then the model in postcard.

use anyhow::{Context, Result, bail, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::{Model, Scorer};

const MAGIC: &[u8] = b"DWM";
const VERSION: u8 = 1;
const HEADER_BYTES: usize = 12;

impl Model {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = postcard::to_extend(self, [MAGIC, &[VERSION], &[0; 8]].concat())?;
        let checksum = xxh3_64(&bytes[HEADER_BYTES..]);
        bytes[4..HEADER_BYTES].copy_from_slice(&checksum.to_le_bytes());
        Ok(bytes)
    }

    /// The checksum in a blob's header.
    pub fn checksum(bytes: &[u8]) -> Option<i64> {
        Some(i64::from_le_bytes(*bytes.get(4..)?.first_chunk()?))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        if let Some([version, ..]) = bytes.strip_prefix(MAGIC).filter(|rest| rest.first() > Some(&VERSION)) {
            bail!(
                "the model has version {version}, and this docword reads up to {VERSION}: upgrade to a newer docword"
            );
        }
        let read = || {
            let body = bytes.get(HEADER_BYTES..).filter(|_| bytes.starts_with(MAGIC)).context("it has no header")?;
            ensure!(Self::checksum(bytes) == Some(xxh3_64(body) as i64), "its checksum is wrong");
            let model: Self = postcard::from_bytes(body)?;
            model.check()?;
            Ok(model)
        };
        read().context("the model is damaged")
    }

    pub fn check(&self) -> Result<()> {
        let words = self.vocabulary.stems.len();
        ensure!(self.vocabulary.frequencies.len() == words, "its vocabulary is cut short");
        ensure!(
            self.anchors.values().all(|&component| (component as usize) < self.components()),
            "an anchor has no component"
        );
        self.edits.check(&self.scorer, words)
    }
}

impl Scorer {
    pub(super) fn check(&self, words: usize) -> Result<()> {
        match self {
            Self::Linear(linear) => linear.check(words),
            Self::Contexts(contexts) => contexts.check(words),
            Self::Embedded(embedded) => embedded.check(words),
        }
    }
}

/// Stores a table as its cells that are not zero, each with its distance from the one before.
pub mod sparse_form {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::kernels::dense::Dense;
    use crate::kernels::simd::LANES;

    /// 8 GB of floats: no fit makes a larger table, so a larger one is damage.
    const MAX_CELLS: usize = 1 << 31;

    pub fn serialize<S: Serializer>(table: &Dense, serializer: S) -> Result<S::Ok, S::Error> {
        let cells = (0..table.height()).flat_map(|row| table.row(row)).enumerate();
        let mut previous = 0;
        let kept = cells
            .filter(|(_, value)| **value != 0.0)
            .map(|(at, &value)| (at - std::mem::replace(&mut previous, at), value));
        (table.height(), table.width(), kept.collect::<Vec<_>>()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Dense, D::Error> {
        let (height, width, kept) = <(usize, usize, Vec<(usize, f32)>)>::deserialize(deserializer)?;
        let cells = height.checked_mul(width).filter(|&cells| cells.max(height).max(width) <= MAX_CELLS);
        let cells = cells.ok_or_else(|| Error::custom("too large"))?;
        // A failed allocation would end the host, so the room is asked for first.
        let mut room = Vec::<f32>::new();
        let padded = height.saturating_mul(width.next_multiple_of(LANES));
        room.try_reserve_exact(padded).map_err(|_| Error::custom("too large"))?;
        drop(std::hint::black_box(room));
        let (mut table, mut at) = (Dense::zeros(height, width), 0_usize);
        for (distance, value) in kept {
            at = at
                .checked_add(distance)
                .filter(|&at| at < cells && value.is_finite())
                .ok_or_else(|| Error::custom("bad cell"))?;
            table.row_mut(at / width)[at % width] = value;
        }
        Ok(table)
    }
}
