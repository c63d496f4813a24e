//! The files beside a matrix that give its words, its classes and its documents' names, one a line.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Matrix, VectorFormat};
use crate::import::bytes::{Lines, Peeked};
use crate::import::limits;
use crate::import::options::Reading;
use crate::import::table::Cell;

struct List {
    path: PathBuf,
    lines: Vec<String>,
}

#[derive(Default)]
pub struct Companions {
    vocabulary: Option<List>,
    classes: Option<List>,
    names: Option<List>,
}

impl Companions {
    /// Those that the user named.
    pub fn given(reading: &Reading) -> Result<Self> {
        let read = |path: &Option<PathBuf>| path.as_deref().map(|path| List::read(path, reading)).transpose();
        Ok(Self {
            vocabulary: read(&reading.options.vocabulary)?,
            classes: read(&reading.options.classes)?,
            names: None,
        })
    }

    /// Those, or else the ones that have the format's usual names.
    pub fn beside(path: &Path, format: VectorFormat, reading: &Reading) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = name.trim_end_matches(".gz");
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let ending_in = |ending: &str| vec![format!("{name}.{ending}"), format!("{stem}.{ending}")];
        let usual = match format {
            VectorFormat::Cluto => ["clabel", "rclass", "rlabel"].map(ending_in),
            VectorFormat::Uci if name.contains("docword") => {
                [vec![name.replacen("docword", "vocab", 1)], vec![], vec![]]
            }
            _ => ["terms", "classes", "docs"].map(ending_in),
        };
        let mut all = Self::given(reading)?;
        let lists = [(&mut all.vocabulary, "words"), (&mut all.classes, "labels"), (&mut all.names, "ids")];
        for ((list, what), names) in lists.into_iter().zip(usual) {
            let paths =
                names.into_iter().flat_map(|name| [format!("{name}.gz"), name]).map(|name| path.with_file_name(name));
            if let (None, Some(found)) = (&list, paths.into_iter().find(|path| path.is_file())) {
                reading.note(format!("Taking the {what} from {}.", found.display()));
                *list = Some(List::read(&found, reading)?);
            }
        }
        Ok(all)
    }

    /// Whether the lists' lengths say that the matrix's rows are its words.
    pub fn fit_transposed(&self, matrix: &Matrix) -> bool {
        let has =
            |list: &Option<List>, lines: u32| list.as_ref().is_some_and(|list| list.lines.len() == lines as usize);
        let fit = |documents, terms| {
            has(&self.vocabulary, terms) || has(&self.classes, documents) || has(&self.names, documents)
        };
        fit(matrix.terms, matrix.documents) && !fit(matrix.documents, matrix.terms)
    }

    pub fn apply(self, matrix: &mut Matrix, reading: &Reading) -> Result<()> {
        if let Some(List { path, lines }) = self.vocabulary {
            ensure!(matrix.vocabulary.is_none(), "the words are not numbers, so they need no vocabulary");
            // A line too many, such as a heading, would give each word its neighbour's name.
            let (words, terms) = (lines.len(), matrix.terms as usize);
            let lengths = format!("{} lists {words} words, and the vectors have {terms}", path.display());
            ensure!(words == terms || (words > terms && !matrix.declares_sizes), lengths);
            if words > terms {
                reading
                    .note(format!("{lengths}. Its first line is taken as word {}.", u8::from(!matrix.is_zero_based)));
            }
            matrix.vocabulary = Some(lines);
        }
        let documents = matrix.documents as usize;
        let for_each_document = |List { path, lines }: List| {
            ensure!(lines.len() == documents, "{} has {} lines for {documents} documents", path.display(), lines.len());
            Ok(lines)
        };
        if let Some(classes) = self.classes {
            matrix.labels = Some(for_each_document(classes)?.into_iter().map(Cell::Text).collect());
        }
        if let Some(names) = self.names {
            matrix.names = Some(for_each_document(names)?);
        }
        Ok(())
    }
}

impl List {
    fn read(path: &Path, reading: &Reading) -> Result<Self> {
        let read = || {
            let mut lines = Vec::new();
            Lines::new(Peeked::open(path)?.decoded(reading)?).for_each(|line| {
                let most = limits::VECTOR_DOCUMENTS;
                ensure!((lines.len() as u64) < most, "there are more lines than the limit of {most}");
                lines.push(line.to_owned());
                Ok(())
            })?;
            lines.truncate(lines.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1));
            if lines.first().is_some_and(|first| first.starts_with("%%Clustering")) {
                classes_of_clustering(&lines)
            } else {
                Ok(lines)
            }
        };
        Ok(Self { lines: read().with_context(|| path.display().to_string())?, path: path.into() })
    }
}

/// Greene's layout: `%Clusters 2 sport,tech`, then a document's number and its class's, both from 0.
fn classes_of_clustering(lines: &[String]) -> Result<Vec<String>> {
    let declared = lines.iter().find_map(|line| line.strip_prefix("%Clusters ")?.split_once(' '));
    let names: Vec<_> = declared.map_or(Vec::new(), |(_, names)| names.split(',').collect());
    let members = lines.iter().zip(1..).filter(|(line, _)| !line.starts_with('%') && !line.is_empty());
    let mut classes = vec![String::new(); members.clone().count()];
    for (line, number) in members {
        let numbers: Vec<usize> = line.split_whitespace().map_while(|field| field.parse().ok()).collect();
        ensure!(
            numbers.len() == 2 && numbers[0] < classes.len(),
            "line {number}: this is not a document and its class"
        );
        classes[numbers[0]] = names.get(numbers[1]).map_or(numbers[1].to_string(), |&name| name.into());
    }
    Ok(classes)
}
