//! An embedding as users give it, and as it is stored: little-endian float32, at unit length.

use anyhow::{Context, Result, bail, ensure};

const MAX_DIMENSIONS: usize = 16_384;

pub fn to_bytes(vector: &[f32]) -> Vec<u8> {
    vector.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn from_bytes(bytes: &[u8]) -> Result<Vec<f32>> {
    let (values, rest) = bytes.as_chunks();
    ensure!(rest.is_empty(), "its {} bytes are not a whole number of float32 values", bytes.len());
    checked(values.iter().map(|&value| f32::from_le_bytes(value)).collect())
}

/// Reads a JSON array, or a blob written as `x'hex'`.
pub fn from_text(text: &str) -> Result<Vec<f32>> {
    let text = text.trim();
    if let Some(hex) = text.strip_prefix(['x', 'X']).and_then(|rest| rest.strip_prefix('\'')?.strip_suffix('\'')) {
        let byte = |pair: &[u8]| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
        let bytes: Option<Vec<_>> = hex.as_bytes().chunks(2).map(byte).collect();
        return from_bytes(&bytes.context("it is not hexadecimal")?);
    }
    let Some(list) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) else {
        bail!("it must be a JSON array of numbers or a float32 blob, not {text:.30}");
    };
    // NumPy prints an array with spaces in place of commas.
    let items = list.split([',', ' ', '\n', '\r', '\t']).filter(|item| !item.is_empty());
    let number = |item: &str| item.parse().ok().with_context(|| format!("{item:.30} is not a number"));
    checked(items.map(number).collect::<Result<_>>()?)
}

fn checked(vector: Vec<f32>) -> Result<Vec<f32>> {
    let dimensions = vector.len();
    ensure!(
        (1..=MAX_DIMENSIONS).contains(&dimensions),
        "it must have from 1 to {MAX_DIMENSIONS} dimensions, not {dimensions}"
    );
    ensure!(vector.iter().all(|value| value.is_finite()), "it holds NaN or an infinity");
    Ok(vector)
}

/// In 64 bits, since the square of a float32 may not fit in one.
pub fn at_unit_length(vector: &[f32]) -> Vec<f32> {
    let length = vector.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
    vector.iter().map(|&value| (f64::from(value) / length) as f32).collect()
}
