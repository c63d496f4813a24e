//! The innermost loops. Each is compiled for several instruction sets, and one is picked at run time.

use std::hint::select_unpredictable;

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

#[inline(always)]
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
#[inline(always)]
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

/// Replaces each value, which must be below 80, by its exponential, to about 1e-6 of itself.
#[inline(always)]
pub fn exp_in_place(values: &mut [f32]) {
    // Adding this rounds to a whole number, and leaves that number in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    for value in values {
        let shifted = *value * std::f32::consts::LOG2_E + ROUNDER;
        let r = *value - (shifted - ROUNDER) * std::f32::consts::LN_2;
        let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r / 720.0)))));
        *value = f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23));
    }
}

/// The place and value of the largest. A tie goes to the first. It is quickest on whole registers.
#[inline(always)]
pub fn largest(values: &[f32]) -> (usize, f32) {
    let (registers, rest) = values.as_chunks::<LANES>();
    let larger = |a: f32, b: f32| if b > a { b } else { a };
    let mut tops = [f32::NEG_INFINITY; LANES];
    for register in registers {
        tops = std::array::from_fn(|lane| larger(tops[lane], register[lane]));
    }
    let halves: [f32; 4] = std::array::from_fn(|lane| larger(tops[lane], tops[lane + 4]));
    let top = larger(larger(halves[0], halves[2]), larger(halves[1], halves[3]));
    let top = rest.iter().copied().fold(top, larger);

    // From the back, and with no early exit: a branch on the place could not be predicted.
    let mut place = 0;
    for (at, &value) in rest.iter().enumerate().rev() {
        place = select_unpredictable(value == top, LANES * registers.len() + at, place);
    }
    for (at, register) in registers.iter().enumerate().rev() {
        let found = lane_mask(register, |value| value == top);
        place = select_unpredictable(found != 0, LANES * at + found.trailing_zeros() as usize, place);
    }
    (place, top)
}

/// How many of the values are above `floor`.
#[inline(always)]
pub fn count_above(values: &[f32], floor: f32) -> usize {
    let (registers, rest) = values.as_chunks::<LANES>();
    let in_registers = registers.iter().map(|register| lane_mask(register, |value| value > floor).count_ones());
    in_registers.sum::<u32>() as usize + rest.iter().filter(|&&value| value > floor).count()
}

/// Adds `more` to `sums`, as far as both have whole registers.
#[inline(always)]
pub fn add(sums: &mut [f32], more: &[f32]) {
    for (sums, more) in sums.as_chunks_mut::<LANES>().0.iter_mut().zip(more.as_chunks::<LANES>().0) {
        *sums = std::array::from_fn(|lane| sums[lane] + more[lane]);
    }
}

/// A bit for each lane that passes `test`.
#[inline(always)]
fn lane_mask(register: &[f32; LANES], test: impl Fn(f32) -> bool) -> u32 {
    (0..LANES).fold(0, |mask, lane| mask | if test(register[lane]) { 1 << lane } else { 0 })
}

/// Runs `work` with the widest vector instructions that this processor has. They reach only code
/// that is inlined into it, so mark the closure `#[inline(always)]`.
#[multiversion(targets("x86_64+avx2+fma", "aarch64+neon"))]
pub fn vectorised<T, F: FnOnce() -> T>(work: F) -> T {
    work()
}

/// Scales `values` to unit length, unless they are all zero.
pub fn normalise(values: &mut [f32]) {
    let length = dot(values, values).sqrt();
    if length > 0.0 {
        values.iter_mut().for_each(|value| *value /= length);
    }
}
