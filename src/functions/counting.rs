//! The functions of `Vectorize_Count`. A thread counts batches of texts while SQLite stores those before them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use rusqlite::types::ValueRef;

use crate::background::Background;
use crate::kernels::counts::{Counted, CountsCopy, WordList};
use crate::sqlite::{Aggregate, Args, Registry, Rows, Value};
use crate::text::{MetWords, NonAnswers, Spellings, Texts, Tokenizer, WordCounter, WordCounts};

pub fn register(registry: Registry<'_>) -> Result<()> {
    registry.aggregate::<Texts>("text_batch", -1)?;
    registry.scalar("text_last", 1, |args| Ok(args.object::<Texts>(0)?.docs.last().copied()))?;
    registry.scalar("text_count", 1, |args| Ok(args.object::<Texts>(0)?.docs.len()))?;
    registry.scalar("text_bytes", 1, |args| Ok(args.object::<Texts>(0)?.bytes()))?;
    registry.kernel("word_counter", 4, |args| {
        let tokenizer = Tokenizer::from_json(&args.get::<String>(0)?)?;
        let known = args.optional_object::<WordList>(1)?.unwrap_or_default();
        let counter = WordCounter::new(tokenizer, known.iter(), args.get(2)?);
        Counting::start(counter, args.optional_object(3)?.unwrap_or_default())
    })?;
    // Its last argument says whether this batch is the last. It gives the number of batches that are waiting.
    registry.scalar("count_words", 3, |args| {
        let counting = args.object::<Counting>(0)?;
        counting.send(args.object(1)?);
        if args.get(2)? {
            counting.close();
        }
        Ok(counting.waiting.load(Relaxed))
    })?;
    registry.rows("counted_words", "counter", "Doc, Word, Weight", |args| {
        let WordCounts(rows) = args.object::<Counting>(0)?.receive()?;
        Ok(Rows::of_triples(rows))
    })?;
    registry
        .scalar("all_counted", 1, |args| Ok(Value::shared(args.object::<Counting>(0)?.finish()?.counted.clone())))?;
    registry.rows("new_words", "counter", "Word, Stem, Text, Spellings", |args| met_words(args, |it| &it.new_words))?;
    registry.rows("old_words", "counter", "Word, Stem, Text, Spellings", |args| met_words(args, |it| &it.old_words))?;
    registry.scalar("joined_spellings", 4, |args| Ok(joined_spellings(args).encode()))?;
    registry.scalar("commonest_spelling", 4, |args| Ok(joined_spellings(args).commonest().to_string()))
}

/// Batches are counted in their order, so words get the same numbers every time.
struct Counting {
    /// `None` after the last batch.
    texts: Mutex<Option<Sender<Arc<Texts>>>>,
    counts: Mutex<Receiver<WordCounts>>,
    /// How many batches have been sent and not yet received.
    waiting: AtomicUsize,
    totals: Background<Totals>,
}

/// What is known once every batch is counted.
struct Totals {
    new_words: MetWords,
    old_words: MetWords,
    counted: Arc<Counted>,
}

impl Counting {
    fn start(mut counter: WordCounter, non_answers: Arc<NonAnswers>) -> Result<Self> {
        let ((texts, batches), (done, counts)) = (channel::<Arc<Texts>>(), channel());
        let totals = Background::start(move || {
            let mut copy = CountsCopy::default();
            for texts in batches {
                let batch = counter.count(&texts);
                let declined = texts.iter().filter(|(_, text)| non_answers.contains(text)).map(|(doc, _)| doc);
                copy.extend(&texts.docs, &batch.0, &Vec::from_iter(declined))?;
                done.send(batch).ok().context("the counter is no longer wanted")?;
            }
            drop(done);
            let (old_words, new_words) = counter.met_words();
            let counted = copy.named(old_words.stems().chain(new_words.stems()));
            Ok(Totals { new_words, old_words, counted: Arc::new(counted) })
        })?;
        Ok(Self { texts: Mutex::new(Some(texts)), counts: Mutex::new(counts), waiting: AtomicUsize::new(0), totals })
    }

    fn send(&self, batch: Arc<Texts>) {
        let texts = self.texts.lock().unwrap_or_else(PoisonError::into_inner);
        // If the thread has stopped, `finish` says why.
        if texts.as_ref().is_some_and(|texts| texts.send(batch).is_ok()) {
            self.waiting.fetch_add(1, Relaxed);
        }
    }

    fn close(&self) {
        *self.texts.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    /// The counts of the oldest batch that is waiting.
    fn receive(&self) -> Result<WordCounts> {
        let counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        ensure!(self.waiting.load(Relaxed) > 0, "no batch is being counted");
        self.waiting.fetch_sub(1, Relaxed);
        counts.recv().or_else(|stopped| self.finish().and(Err(stopped.into())))
    }

    fn finish(&self) -> Result<Arc<Totals>> {
        self.close();
        self.totals.wait()
    }
}

fn met_words(args: Args<'_>, which: impl Fn(&Totals) -> &MetWords + 'static) -> Result<Rows> {
    let totals = args.object::<Counting>(0)?.finish()?;
    Ok(Rows::borrowed(which(&totals).words.len(), totals, move |totals, row, column| match column {
        0 => ValueRef::Integer(which(totals).words[row]),
        1 => which(totals).stem(row).into(),
        2 => which(totals).commonest(row).into(),
        _ => which(totals).spellings(row).into(),
    }))
}

/// The arguments are two rows' `Text` and `Spellings`.
fn joined_spellings(args: Args<'_>) -> Spellings<'_> {
    let mut joined = Spellings::default();
    for (text, stored) in [0, 2].into_iter().filter_map(|first| args.text(first).zip(args.text(first + 1))) {
        joined.add_stored(text, &stored);
    }
    joined
}

/// `text_batch(Doc, Text [, bytes])`. It takes no more texts once it holds that many bytes.
impl Aggregate for Texts {
    fn step(&mut self, args: Args<'_>) -> Result<()> {
        if args.get::<Option<u32>>(2)?.is_none_or(|most| self.bytes() < most as usize) {
            self.push(args.get(0)?, &args.text(1).unwrap_or_default());
        }
        Ok(())
    }

    fn finish(self) -> Result<Value> {
        Ok(Value::object(self))
    }
}
