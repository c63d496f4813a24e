//! The innermost loops. Each is compiled for several instruction sets, and one is picked at run time.

use multiversion::multiversion;

use super::dense::Dense;
use super::sparse::SparseRow;

/// Dense rows are padded to a multiple of this many floats.
pub const LANES: usize = 8;

/// `out = Σ value · table[index]` over the row's entries. `out` has the table's padded width.
#[multiversion(targets("x86_64+avx2+fma", "aarch64+neon"))]
pub fn combine_rows(row: SparseRow<'_>, table: &Dense, out: &mut [f32]) {
    /// Sums `WIDTH` columns at a time, which keeps the sums in registers.
    #[inline(always)]
    fn columns<const WIDTH: usize>(row: SparseRow<'_>, table: &[f32], stride: usize, out: &mut [f32]) -> usize {
        let mut sums = [0.0; WIDTH];
        for (index, value) in row.iter() {
            let cells = &table[index * stride..][..WIDTH];
            for lane in 0..WIDTH {
                sums[lane] += value * cells[lane];
            }
        }
        out[..WIDTH].copy_from_slice(&sums);
        WIDTH
    }

    let (stride, mut done) = (table.stride(), 0);
    while done < stride && !table.cells().is_empty() {
        let (cells, out) = (&table.cells()[done..], &mut out[done..]);
        done += match (stride - done) / LANES {
            1 => columns::<8>(row, cells, stride, out),
            2 => columns::<16>(row, cells, stride, out),
            3 => columns::<24>(row, cells, stride, out),
            4 => columns::<32>(row, cells, stride, out),
            5 => columns::<40>(row, cells, stride, out),
            6 | 7 => columns::<48>(row, cells, stride, out),
            8 | 9 => columns::<64>(row, cells, stride, out),
            _ => columns::<80>(row, cells, stride, out),
        };
    }
}

#[multiversion(targets("x86_64+avx2+fma", "aarch64+neon"))]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_lanes, a_rest), (b_lanes, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// Replaces each value, which must be positive, by its natural logarithm, to about 1e-7.
#[multiversion(targets("x86_64+avx2+fma", "aarch64+neon"))]
pub fn ln_in_place(values: &mut [f32]) {
    // The standard `ln` is a call for each value, which cannot be vectorised. This writes a value
    // as 2^e · m with m near 1, and sums the series of 2 atanh((m − 1) / (m + 1)).
    const ROOT_HALF: i32 = std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32;
    for value in values {
        let bits = value.to_bits() as i32;
        let exponent = bits.wrapping_sub(ROOT_HALF) >> 23;
        let mantissa = f32::from_bits(bits.wrapping_sub(exponent << 23) as u32);
        let z = (mantissa - 1.0) / (mantissa + 1.0);
        let square = z * z;
        let series = 2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0)));
        *value = exponent as f32 * std::f32::consts::LN_2 + z * series;
    }
}

/// The place and value of the largest. A tie goes to the first.
#[multiversion(targets("x86_64+avx2+fma", "aarch64+neon"))]
pub fn largest(values: &[f32]) -> (usize, f32) {
    let larger = |a: f32, b: f32| if b > a { b } else { a };
    let (lanes, rest) = values.as_chunks::<LANES>();
    let mut tops = [f32::NEG_INFINITY; LANES];
    for cells in lanes {
        for lane in 0..LANES {
            tops[lane] = larger(tops[lane], cells[lane]);
        }
    }
    let top = tops.iter().chain(rest).copied().fold(f32::NEG_INFINITY, larger);
    let holds_top = |cells: &[f32; LANES]| cells.iter().fold(false, |found, &cell| found | (cell == top));
    let start = LANES * lanes.iter().position(holds_top).unwrap_or(lanes.len());
    (values[start..].iter().position(|&value| value == top).map_or(0, |offset| start + offset), top)
}

/// Scales `values` to unit length, unless they are all zero.
pub fn normalise(values: &mut [f32]) {
    let length = dot(values, values).sqrt();
    if length > 0.0 {
        values.iter_mut().for_each(|value| *value /= length);
    }
}
