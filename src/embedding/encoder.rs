//! Runs a sentence-transformer in ONNX form.
//!
//! Each text goes through the model alone, on one thread. An 8-bit model takes its scales from the
//! whole batch, so in a batch a text's vector would depend on its neighbours. No padding is needed either.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;
use rten::{Model, ModelOptions, NodeId, RunOptions, ThreadPool};
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};
use serde_json::Value as Json;
use tokenizers::{EncodeOptions, Override, Tokenizer, TruncationParams};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::hub::{Location, POOLING, SETTINGS, TOKENIZER, WEIGHTS, is_offline};
use super::vector::at_unit_length;

/// Attention's cost grows with the square of this, and the words already speak for a long text.
const MAX_TOKENS: usize = 256;
/// More than any text needs to fill `MAX_TOKENS`.
const MAX_BYTES: usize = 16 * MAX_TOKENS;

/// How the tokens' vectors become the text's.
#[derive(Clone, Copy)]
enum Pooling {
    Mean,
    First,
    Last,
    Largest,
}

pub struct Encoder {
    embedder: String,
    model: Model,
    output: NodeId,
    tokenizer: Tokenizer,
    max_tokens: usize,
    pooling: Pooling,
}

/// A file that a model may lack reads as null.
fn optional_json(path: &Path) -> Result<Json> {
    let Ok(bytes) = fs::read(path) else { return Ok(Json::Null) };
    serde_json::from_slice(&bytes).with_context(|| format!("{} is not JSON", path.display()))
}

impl Pooling {
    fn from_config(config: &Json) -> Self {
        let modes = [
            ("cls_token", "cls", Self::First),
            ("lasttoken", "lasttoken", Self::Last),
            ("max_tokens", "max", Self::Largest),
        ];
        let is_set = |flag, name| config[format!("pooling_mode_{flag}")] == true || config["pooling_mode"] == name;
        modes.into_iter().find(|&(flag, name, _)| is_set(flag, name)).map_or(Self::Mean, |(.., pooling)| pooling)
    }

    /// A sum stands for the mean, since only the direction counts.
    fn pool(self, states: &[f32], width: usize) -> Vec<f32> {
        let combine: fn(f32, f32) -> f32 = match self {
            Self::Mean => |sum, value| sum + value,
            Self::First => |first, _| first,
            Self::Last => |_, last| last,
            Self::Largest => f32::max,
        };
        let mut pooled = states[..width].to_vec();
        for token in states.chunks(width).skip(1) {
            pooled.iter_mut().zip(token).for_each(|(pooled, &value)| *pooled = combine(*pooled, value));
        }
        pooled
    }
}

impl Encoder {
    pub fn needs_download(name: &str) -> bool {
        Location::of(name).is_ok_and(|location| !location.folder.is_dir()) && !is_offline()
    }

    pub fn open(name: &str, may_download: bool) -> Result<Self> {
        let location = Location::of(name)?;
        if !location.folder.is_dir() {
            ensure!(may_download, "it is not on this machine. To download it, EXEC Embed @model = '{name}'");
            location.download()?;
        }
        Self::load(&location).with_context(|| format!("cannot load the model in {}", location.folder.display()))
    }

    fn load(Location { name, folder }: &Location) -> Result<Self> {
        let weights = WEIGHTS.iter().map(|file| folder.join(file)).find(|path| path.is_file());
        let weights = weights.context("it has no model.onnx or onnx/model.onnx: export the model to ONNX")?;
        let vocabulary = fs::read(folder.join(TOKENIZER)).with_context(|| format!("it has no {TOKENIZER}"))?;
        let pooling = Pooling::from_config(&optional_json(&folder.join(POOLING))?);
        let longest = optional_json(&folder.join(SETTINGS))?["max_seq_length"].as_u64();
        let max_tokens = longest.map_or(MAX_TOKENS, |longest| (longest as usize).clamp(8, MAX_TOKENS));

        let settings = xxh3_64(&vocabulary) ^ ((max_tokens as u64) << 8) ^ pooling as u64;
        let checksum = xxh3_64_with_seed(&fs::read(&weights)?, settings);
        let (model, tokenizer) = rayon::join(
            || ModelOptions::with_all_ops().prepack_weights(true).load_file(&weights),
            || tokenizers::from_bytes(&vocabulary).map_err(|error| anyhow!("{TOKENIZER}: {error}")),
        );
        let model = model?;
        let output = model.find_node("sentence_embedding").or(model.output_ids().first().copied());
        let output = output.with_context(|| format!("{} has no output", weights.display()))?;
        Ok(Self {
            embedder: format!("{name}#{checksum:016x}"),
            model,
            output,
            tokenizer: tokenizer?,
            max_tokens,
            pooling,
        })
    }

    pub fn embedder(&self) -> &str {
        &self.embedder
    }

    /// A vector of unit length for each text.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let tokens: Vec<_> = texts.iter().map(|text| self.tokens(text)).collect::<Result<_>>()?;
        // The runtime plans less, and reuses more, between texts of one length.
        let mut order: Vec<_> = (0..texts.len()).collect();
        order.sort_by_key(|&at| std::cmp::Reverse(tokens[at].len()));

        let next = AtomicUsize::new(0);
        let work = |_| {
            let pool = Arc::new(ThreadPool::with_num_threads(1));
            let taken = std::iter::from_fn(|| order.get(next.fetch_add(1, Ordering::Relaxed)));
            pool.run(|| taken.map(|&at| Ok((at, self.run(&tokens[at], &pool)?))).collect::<Result<Vec<_>>>())
        };
        let workers = rayon::current_num_threads().min(texts.len());
        let shares: Vec<_> = (0..workers).into_par_iter().map(work).collect::<Result<_>>()?;
        let mut vectors: Vec<_> = shares.into_iter().flatten().collect();
        vectors.sort_unstable_by_key(|&(at, _)| at);
        Ok(vectors.into_iter().map(|(_, vector)| vector).collect())
    }

    fn tokens(&self, text: &str) -> Result<Vec<i32>> {
        let mut options = EncodeOptions::default();
        (options.padding, options.truncation) = (Override::Off, TruncationParams::new(self.max_tokens).into());
        let start = &text[..text.floor_char_boundary(MAX_BYTES)];
        let encoded = self.tokenizer.encode(start, &options).wait().map_err(|error| anyhow!("{error}"))?;
        Ok(encoded.iter().flat_map(|encoding| encoding.ids()).map(|&id| id as i32).collect())
    }

    fn run(&self, tokens: &[i32], pool: &Arc<ThreadPool>) -> Result<Vec<f32>> {
        let length = tokens.len();
        let inputs = self.model.input_ids().iter().map(|&input| {
            let values = match self.model.node_info(input).and_then(|node| node.name()).unwrap_or_default() {
                "input_ids" => tokens.to_vec(),
                "attention_mask" => vec![1; length],
                "token_type_ids" => vec![0; length],
                "position_ids" => (0..length as i32).collect(),
                other => bail!("the model is not a text encoder: it asks for {other}"),
            };
            Ok((input, NdTensor::from_data([1, length], values).into()))
        });
        let options = RunOptions::default().with_thread_pool(Some(pool.clone()));
        let [states] = self.model.run_n(inputs.collect::<Result<_>>()?, [self.output], Some(options))?;
        let states: Tensor<f32> = states.try_into()?;
        let width = states.shape().last().copied().filter(|_| !states.is_empty()).context("the model gave nothing")?;
        let vector = at_unit_length(&self.pooling.pool(&states.into_data(), width));
        ensure!(vector.iter().all(|value| value.is_finite()), "the model gave NaN or an infinity");
        Ok(vector)
    }
}
