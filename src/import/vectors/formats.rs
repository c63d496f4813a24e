//! The five layouts of a sparse matrix in text.

use anyhow::{Context, Result, bail, ensure};

use super::{Matrix, Triples};
use crate::import::bytes::Lines;
use crate::import::limits;
use crate::import::table::Cell;

#[derive(Clone, Copy, PartialEq)]
pub enum VectorFormat {
    /// `Doc Word Weight`, a line each.
    Triples,
    /// Three lines of sizes, then triples.
    Uci,
    /// A line of sizes, then a line of `word weight` pairs for each document.
    Cluto,
    /// A banner, a line of sizes, then triples.
    MatrixMarket,
    /// A line of `label word:weight ...` for each document.
    Svmlight,
}

fn is_number(field: &str) -> bool {
    field.parse::<f64>().is_ok()
}

fn triple_fields(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', ',', ';', '|']).filter(|field| !field.is_empty())
}

fn is_triples_header(line: &str) -> bool {
    triple_fields(&line.to_lowercase()).eq(["doc", "word", "weight"])
}

impl VectorFormat {
    pub fn of_text(head: &str) -> Option<Self> {
        let lines: Vec<_> =
            head.split(['\r', '\n']).filter(|line| !line.starts_with('#') && !line.trim().is_empty()).take(8).collect();
        let first = *lines.first()?;
        // How many fields a line has, if all are numbers.
        let numbers =
            |line: &&str| triple_fields(line).try_fold(0, |count, field| is_number(field).then_some(count + 1));
        let is_pair = |field: &str| {
            field.split_once(':').is_some_and(|(word, weight)| (word == "qid" || is_number(word)) && is_number(weight))
        };
        let is_svmlight = |line: &&str| {
            let mut fields = without_comment(line).split_whitespace().take(20);
            fields.next().is_none_or(|labels| labels.split(',').all(is_number) || is_pair(labels))
                && fields.all(is_pair)
        };
        let has_pairs = |line: &&str| without_comment(line).split_whitespace().nth(1).is_some();
        Some(match lines.iter().map(numbers).collect::<Vec<_>>()[..] {
            _ if first.to_lowercase().starts_with("%%matrixmarket") => Self::MatrixMarket,
            [Some(1), Some(1), Some(1), Some(3), ..] => Self::Uci,
            [Some(3), Some(pairs), ..] if pairs % 2 == 0 && !first.contains(',') => Self::Cluto,
            ref all if all.iter().all(|&fields| fields == Some(3)) => Self::Triples,
            // With any other separator these rows are a table, which is read as vectors later.
            _ if first.contains(' ') && !first.contains([',', ';']) && is_triples_header(first) => Self::Triples,
            _ if lines.iter().any(has_pairs) && lines.iter().all(is_svmlight) => Self::Svmlight,
            _ => return None,
        })
    }

    pub(super) fn read(self, lines: &mut Lines) -> Result<Matrix> {
        match self {
            Self::Triples => triples(lines),
            Self::Uci | Self::MatrixMarket => coordinates(lines),
            Self::Cluto => cluto(lines),
            Self::Svmlight => svmlight(lines),
        }
    }
}

/// A whole number from 1 to `last`.
fn index(field: Option<&str>, last: u32) -> Result<u32> {
    let field = field.context("a number is missing")?;
    let index = field.parse::<u32>().ok().filter(|index| (1..=last).contains(index));
    index.with_context(|| format!("{field:.40} is not a whole number from 1 to {last}"))
}

fn sizes(line: &str) -> Result<Vec<u32>> {
    line.split_whitespace()
        .map(|size| size.parse().ok().with_context(|| format!("{size:.40} is not a size within the limits")))
        .collect()
}

/// The sizes so far, of the rows, the columns and the weights.
fn check_declared(sizes: &[u32]) -> Result<()> {
    let size = |at: usize| sizes.get(at).map_or(0, |&size| size.into());
    limits::check_vectors(size(0), size(2))
}

fn check_count(what: &str, declared: u32, found: u64) -> Result<()> {
    ensure!(found == u64::from(declared), "the file declares {declared} {what}, and has {found}");
    Ok(())
}

fn triples(lines: &mut Lines) -> Result<Matrix> {
    let (mut triples, mut is_first) = (Triples::default(), true);
    lines.for_each(|line| {
        if line.is_empty() || line.starts_with('#') || (std::mem::take(&mut is_first) && is_triples_header(line)) {
            return Ok(());
        }
        let mut fields = triple_fields(line);
        let [Some(doc), Some(word), Some(weight), None] = std::array::from_fn(|_| fields.next()) else {
            bail!("a line must have a document, a word and a weight")
        };
        triples.push([doc, word, weight])
    })?;
    Ok(triples.into_matrix())
}

/// Matrix Market and UCI differ only in their first lines.
fn coordinates(lines: &mut Lines) -> Result<Matrix> {
    let (mut matrix, mut declared, mut found, mut is_pattern) = (Matrix::default(), Vec::new(), 0, false);
    lines.for_each(|line| {
        if line.starts_with("%%") && line.to_lowercase().starts_with("%%matrixmarket") {
            let banner = line.to_lowercase();
            let is_read = banner.contains("coordinate") && banner.contains("general") && !banner.contains("complex");
            ensure!(is_read, "only a general matrix in coordinate form holds documents' words");
            is_pattern = banner.contains("pattern");
        }
        if line.is_empty() || line.starts_with('%') {
            return Ok(());
        }
        let [rows, columns, _] = declared[..] else {
            declared.extend(sizes(line)?);
            ensure!(declared.len() <= 3, "the sizes must be three numbers: rows, columns and weights");
            return check_declared(&declared);
        };
        let mut fields = line.split_ascii_whitespace();
        let (row, column) = (index(fields.next(), rows)?, index(fields.next(), columns)?);
        found += 1;
        matrix.push(row - 1, column, fields.next().or(is_pattern.then_some("1")).context("the weight is missing")?)?;
        ensure!(fields.next().is_none(), "a line must have a row, a column and a weight");
        Ok(())
    })?;
    let [documents, terms, entries] = declared[..] else { bail!("the sizes are missing") };
    check_count("weights", entries, found)?;
    Ok(Matrix { documents, terms, declares_sizes: true, ..matrix })
}

fn cluto(lines: &mut Lines) -> Result<Matrix> {
    let (mut matrix, mut declared, mut rows, mut found) = (Matrix::default(), Vec::new(), 0, 0);
    lines.for_each(|line| {
        let mut fields = line.split_ascii_whitespace();
        match declared[..] {
            _ if line.starts_with('%') => return Ok(()),
            [] => {
                declared = sizes(line)?;
                return check_declared(&declared);
            }
            // An empty line is a document with no words, until all the documents have come.
            [documents, ..] if rows == documents && line.is_empty() => return Ok(()),
            [_, terms] => {
                check_count("columns", terms, fields.clone().count() as u64)?;
                fields.zip(1..).try_for_each(|(weight, term)| matrix.push(rows, term, weight))?;
            }
            [_, terms, _] => {
                while let term @ Some(_) = fields.next() {
                    matrix.push(rows, index(term, terms)?, fields.next().context("the last word has no weight")?)?;
                    found += 1;
                }
            }
            _ => bail!("the first line must give the numbers of rows, columns and weights"),
        }
        rows += 1;
        Ok(())
    })?;
    let [documents, terms, ..] = declared[..] else { bail!("the sizes are missing") };
    check_count("rows", documents, rows.into())?;
    declared.get(2).map(|&entries| check_count("weights", entries, found)).transpose()?;
    Ok(Matrix { documents, terms, declares_sizes: true, ..matrix })
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default()
}

fn svmlight(lines: &mut Lines) -> Result<Matrix> {
    let (mut matrix, mut labels) = (Matrix::default(), Vec::new());
    lines.for_each(|line| {
        let mut fields = without_comment(line).split_ascii_whitespace().peekable();
        if fields.peek().is_none() {
            return Ok(());
        }
        let document = labels.len() as u32;
        limits::check_vectors(u64::from(document) + 1, 0)?;
        labels.push(match fields.next_if(|field| !field.contains(':')) {
            Some(several) if several.contains(',') => {
                Cell::Json(serde_json::to_string(&several.split(',').collect::<Vec<_>>())?)
            }
            label => Cell::Text(label.unwrap_or_default().trim_start_matches('+').into()),
        });
        for field in fields.filter(|field| !field.starts_with("qid:")) {
            let pair = field.split_once(':').and_then(|(term, weight)| Some((term.parse::<u32>().ok()?, weight)));
            let pair = pair.filter(|&(term, _)| term < u32::MAX);
            let (term, weight) =
                pair.with_context(|| format!("{field:.40} is not a word's number and a weight, as in 7:2"))?;
            matrix.is_zero_based |= term == 0;
            matrix.push(document, term, weight)?;
        }
        Ok(())
    })?;
    let shift = u32::from(matrix.is_zero_based);
    matrix.entries.iter_mut().for_each(|entry| entry.term += shift);
    let terms = matrix.entries.iter().map(|entry| entry.term).max().unwrap_or(0);
    Ok(Matrix { documents: labels.len() as u32, terms, labels: Some(labels), ..matrix })
}
