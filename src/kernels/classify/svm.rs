//! A linear support vector machine for each topic against the rest, with a squared hinge loss, by
//! dual coordinate descent (Hsieh and others, 2008). A block of topics shares each walk over a document.

use std::array::from_fn;
use std::sync::Arc;

use multiversion::multiversion;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::features::{Entry, Features};
use super::labels::Split;
use super::scores::Scores;
use crate::kernels::documents::fingerprint;
use crate::kernels::random;

/// As many floats as fill a cache line, which is what a walk over a document waits for.
const TOPICS: usize = 16;

/// A number for each of a block's topics.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([f32; TOPICS]);

/// A taught document.
struct Example {
    /// x, by slot.
    entries: Vec<Entry>,
    /// |x|².
    square: f32,
    topics: Vec<usize>,
}

/// The taught documents, on only the features that they have. With few labels, those are few.
struct Lesson {
    examples: Vec<Example>,
    topic_count: usize,
    /// Each feature's place among the weights. Slot 0 is for those that no example has.
    slots: Vec<u32>,
    slot_count: usize,
}

#[derive(Clone)]
struct Block {
    /// w, for each slot.
    weights: Vec<Lanes>,
    /// α, for each example.
    duals: Vec<Lanes>,
}

pub struct Svm {
    lesson: Arc<Lesson>,
    blocks: Vec<Block>,
    passes: i64,
    /// The root mean square of the last pass's projected gradients, for each document: 0 at the optimum.
    pub violation: f64,
}

impl Lesson {
    fn new(features: &Features, split: &Split) -> Self {
        // Texts with the same stems may differ in their phrases, and their ids must not decide their order.
        let mut rows = split.taught.clone();
        rows.sort_by_cached_key(|&row| fingerprint((0..).zip(features.rows[row].iter().map(|&(_, value)| value))));

        let (mut slots, mut slot_count) = (vec![0; features.width], 1);
        let mut slot_of = |column: u32| {
            if slots[column as usize] == 0 {
                slots[column as usize] = slot_count as u32;
                slot_count += 1;
            }
            slots[column as usize]
        };
        let examples = rows.iter().map(|&row| Example {
            entries: features.rows[row].iter().map(|&(column, value)| (slot_of(column), value)).collect(),
            square: features.rows[row].iter().map(|(_, value)| value * value).sum(),
            topics: split.labels.topics[row].clone(),
        });
        Self { examples: examples.collect(), topic_count: split.topic_count(), slots, slot_count }
    }

    /// y for the topics from `first` on: 1 where the example has the topic, and 0 past the last one.
    fn signs(&self, example: &Example, first: usize) -> Lanes {
        let mut signs = from_fn(|lane| if first + lane < self.topic_count { -1.0 } else { 0.0 });
        for topic in example.topics.iter().filter(|topic| (first..first + TOPICS).contains(topic)) {
            signs[topic - first] = 1.0;
        }
        Lanes(signs)
    }
}

impl Svm {
    pub fn new(features: &Features, split: &Split) -> Self {
        let lesson = Arc::new(Lesson::new(features, split));
        let zeros = |count| vec![Lanes::default(); count];
        let block = Block { weights: zeros(lesson.slot_count), duals: zeros(lesson.examples.len()) };
        Self { blocks: vec![block; lesson.topic_count.div_ceil(TOPICS)], lesson, passes: 0, violation: f64::MAX }
    }

    /// Visits the examples in a random order, and gives each its best α while the others stay.
    pub fn pass(&self, cost: f32) -> Self {
        let mut order: Vec<_> = self.lesson.examples.iter().enumerate().collect();
        order.shuffle(&mut random(self.passes));
        let improved = self.blocks.par_iter().enumerate().map(|(number, block)| {
            let (mut block, mut squares) = (block.clone(), 0.0);
            for &(at, example) in &order {
                let signs = self.lesson.signs(example, number * TOPICS);
                squares += f64::from(step(example, &signs, cost, &mut block.duals[at], &mut block.weights));
            }
            (block, squares)
        });
        let (blocks, squares): (Vec<_>, Vec<f64>) = improved.unzip();
        let violation = (squares.iter().sum::<f64>() / order.len().max(1) as f64).sqrt();
        Self { lesson: self.lesson.clone(), blocks, passes: self.passes + 1, violation }
    }

    /// w · x for each asked document: above zero where a topic claims it.
    pub fn margins(&self, features: &Features, split: &Split) -> Scores {
        Scores::new(split, |row, scores| {
            let slotted = |&(column, value): &Entry| (self.lesson.slots[column as usize], value);
            let entries: Vec<_> = features.rows[row].iter().map(slotted).collect();
            for (scores, block) in scores.chunks_mut(TOPICS).zip(&self.blocks) {
                scores.copy_from_slice(&products(&entries, &block.weights).0[..scores.len()]);
            }
        })
    }
}

#[multiversion(targets("x86_64+avx2+fma", "aarch64+neon"))]
fn products(entries: &[Entry], weights: &[Lanes]) -> Lanes {
    let mut sums = Lanes::default();
    for &(slot, value) in entries {
        sums.add(value, &weights[slot as usize]);
    }
    sums
}

/// One Newton step on an example's α. Gives the sum of the squared projected gradients before it.
#[multiversion(targets("x86_64+avx2+fma", "aarch64+neon"))]
fn step(example: &Example, signs: &Lanes, cost: f32, duals: &mut Lanes, weights: &mut [Lanes]) -> f32 {
    let (margins, ridge) = (products(&example.entries, weights), 0.5 / cost);
    let (mut pulls, mut squares) = (Lanes::default(), Lanes::default());
    for lane in 0..TOPICS {
        let (sign, dual) = (signs.0[lane], duals.0[lane]);
        let gradient = sign * (margins.0[lane] - sign) + ridge * dual;
        let projected = if dual > 0.0 { gradient } else { gradient.min(0.0) };
        let change = (-projected / (example.square + ridge)).max(-dual);
        (duals.0[lane], pulls.0[lane], squares.0[lane]) = (dual + change, change * sign, projected * projected);
    }
    let squares = squares.0.iter().sum();
    if squares > 0.0 {
        for &(slot, value) in &example.entries {
            weights[slot as usize].add(value, &pulls);
        }
    }
    squares
}

impl Lanes {
    /// `self += factor · other`.
    #[inline(always)]
    fn add(&mut self, factor: f32, other: &Self) {
        for lane in 0..TOPICS {
            self.0[lane] += factor * other.0[lane];
        }
    }
}
