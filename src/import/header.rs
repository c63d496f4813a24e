//! Finds the row that names a grid's columns: below any title, or nowhere.

use foldhash::HashSet;

use super::columns::count_words;
use super::is_among;
use super::table::{Cell, Record};

/// The most rows that a title and its notes may take.
const TITLE_ROWS: usize = 20;

pub fn is_usual_name(cell: &str) -> bool {
    is_among(cell.trim(), "text id label")
}

/// The header's place among `rows`. `asked` are the columns that the user named.
pub fn find(rows: &[Record], asked: &[String]) -> Option<usize> {
    let (places, filled): (Vec<_>, Vec<_>) = rows.iter().enumerate().filter(|(_, row)| row.extent() > 0).unzip();
    if filled.is_empty() {
        return None;
    }
    find_among_filled(&filled, asked).map(|at| places[at])
}

fn find_among_filled(rows: &[&Record], asked: &[String]) -> Option<usize> {
    let is_asked = |cell: &str| asked.iter().any(|name| name.to_lowercase() == cell.to_lowercase());
    let is_known =
        |cell: &&Cell| is_usual_name(cell.trimmed()) || (is_asked(cell.trimmed()) && !is_number(cell.trimmed()));
    let known = |at: usize| rows[at].cells.iter().filter(is_known).count();
    let top = 0..rows.len().min(TITLE_ROWS);

    let width = commonest(rows.iter().map(|row| row.extent()));
    if width == 1
        && let Some(place) = below_title(rows, |at| known(at) > 0)
    {
        return Some(place);
    }
    let is_title = |row: &Record| {
        let filled = row.cells.iter().filter(|cell| !cell.is_blank()).count();
        row.extent() < width && (filled <= 2 || filled * 2 <= width)
    };
    let first_full = top.clone().find(|&at| !is_title(rows[at]) || known(at) > 1).unwrap_or(0);
    // Notes can be as wide as the table. An empty row sets them apart from it.
    let is_after_gap = |at: usize| is_after_gap(rows, at);
    let to_beat = |at: usize| votes(&rows[first_full..]).max(i32::from(at > first_full + 1));
    let is_sure = |at: usize| {
        known(at) > 1 || (is_after_gap(at) && votes(&rows[at..]) > if known(at) == 1 { 0 } else { to_beat(at) })
    };

    if known(first_full) > 0 && votes(&rows[first_full..]) >= -1 {
        return Some(first_full);
    }
    let named = top.clone().find(|&at| is_sure(at) || (known(at) > 0 && at < first_full));
    // A tie goes to the header, unless the row above could as well be it.
    let has_rival = |at: usize| at > 0 && rows[at - 1].extent() > 1 && !is_after_gap(at);
    let is_header = |&at: &usize| votes(&rows[at..]) >= i32::from(has_rival(at));
    named.or(Some(first_full).filter(is_header)).or(Some(0).filter(is_header))
}

/// In one column no width tells a title from the header, so a row must look more like a name than the first does.
fn below_title(rows: &[&Record], is_known: impl Fn(usize) -> bool) -> Option<usize> {
    const NAMES: &str = "answer answers body comment comments content description feedback message question response responses \
         review reviews sentence subject summary title tweet";
    const TITLE_WORDS: &str = "export exported report results survey";
    let cells: Vec<_> = rows.iter().map(|row| row.cell(0).trimmed()).collect();
    let is_name = |at: usize| is_known(at) || is_among(cells[at], NAMES);
    let is_year = |word: &str| word.len() == 4 && word.starts_with("20") && is_number(word);
    let first = cells[0];
    if is_known(0) || first.ends_with('?') {
        return None;
    }
    let is_titled =
        first.split(|c: char| !c.is_alphanumeric()).any(|word| is_year(word) || is_among(word, TITLE_WORDS));

    (1..cells.len().saturating_sub(1).min(TITLE_ROWS)).find(|&at| {
        let (cell, below) = (cells[at], &cells[at + 1..]);
        let is_below_notes = cells[1..at].iter().all(|note| note.contains(|c: char| c.is_ascii_digit() || c == ':'));
        if below.contains(&cell) {
            return false;
        }
        if is_name(at) {
            return is_after_gap(rows, at) || (is_below_notes && (is_known(at) || !is_name(0)));
        }
        // A blank answer leaves a gap too, so only a sole gap ends a title.
        let is_set_apart = is_after_gap(rows, at) && !(at + 1..rows.len()).any(|later| is_after_gap(rows, later));
        let stands_out =
            |test: fn(&str) -> bool| test(cell) && below.iter().filter(|cell| test(cell)).count() * 5 <= below.len();
        let is_phrase = |cell: &str| !is_sentence(cell) && !cell.contains(|c: char| c.is_ascii_digit());
        is_below_notes
            && (is_titled || (is_set_apart && count_words(first) > 1))
            && (stands_out(is_question) || stands_out(is_phrase))
    })
}

/// How many of the `rows` below a header are more of it: the rows that survey tools add, or a ruled line.
pub fn continued(header: &Record, rows: &[Record]) -> usize {
    let is_rule = |cell: &Cell| cell.trimmed().chars().all(|c| "-+:=".contains(c));
    let is_import_id = |row: &Record| row.cell(0).trimmed().starts_with(r#"{"ImportId":"#);
    let Some(first) = rows.first().filter(|_| header.extent() > 1) else { return 0 };
    // Qualtrics adds the questions, and in CSV its own ids. SurveyMonkey adds the kinds of answer.
    if rows.get(1).is_some_and(is_import_id) {
        return 2;
    }
    usize::from(
        (header.cell(0).trimmed(), first.cell(0).trimmed()) == ("StartDate", "Start Date")
            || first.cells.iter().any(|cell| cell.trimmed().eq_ignore_ascii_case("Open-Ended Response"))
            || (first.cells.iter().all(is_rule) && first.cells.iter().any(|cell| cell.trimmed().contains("--"))),
    )
}

fn is_after_gap(rows: &[&Record], at: usize) -> bool {
    let Some(above) = rows[..at].last() else { return false };
    let inner_lines = above.cells.iter().map(|cell| cell.as_text().unwrap_or_default().matches('\n').count() as u64);
    rows[at].line > above.line + inner_lines.sum::<u64>() + 1
}

/// How many more columns say that the first row names the others than that it is one of them.
fn votes(rows: &[&Record]) -> i32 {
    let Some((first, rest)) = rows.split_first() else { return 0 };
    let vote = |(column, cell): (usize, &Cell)| {
        let others = rest.iter().filter(|row| row.cells != first.cells).take(100);
        let below: Vec<_> = others.map(|row| row.cell(column).trimmed()).filter(|cell| !cell.is_empty()).collect();
        if cell.is_blank() || below.is_empty() { 0 } else { vote(cell.trimmed(), &below) }
    };
    first.cells.iter().enumerate().map(vote).sum()
}

fn vote(cell: &str, below: &[&str]) -> i32 {
    let mostly = |test: &dyn Fn(&str) -> bool| below.iter().filter(|cell| test(cell)).count() * 10 >= below.len() * 8;
    let differs = |test: &dyn Fn(&str) -> bool| if test(cell) { -1 } else { 1 };
    let is_code = |cell: &str| cell.contains(|c: char| c.is_ascii_digit()) && count_words(cell) <= 1;
    let is_choice = below.iter().collect::<HashSet<_>>().len() * 2 <= below.len();

    if below.contains(&cell) {
        -2
    } else if mostly(&is_number) {
        2 * differs(&is_number)
    } else if mostly(&is_code) {
        differs(&is_code)
    } else if is_choice || (is_question(cell) && mostly(&|cell| !is_question(cell))) {
        1
    } else if mostly(&|cell| count_words(cell) > 1) && (is_sentence(cell) || count_words(cell) == 1) {
        differs(&is_sentence)
    } else {
        0
    }
}

fn is_question(cell: &str) -> bool {
    cell.ends_with(['?', ':'])
}

fn is_sentence(cell: &str) -> bool {
    count_words(cell) > 3 || cell.ends_with(['.', '!'])
}

/// Dates and times count too.
fn is_number(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit()) && cell.chars().all(|c| c.is_ascii_digit() || " +-.,:/%".contains(c))
}

/// The commonest number; the larger, in a tie.
pub fn commonest(numbers: impl Iterator<Item = usize>) -> usize {
    let mut numbers: Vec<_> = numbers.collect();
    numbers.sort_unstable();
    numbers.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).map_or(0, |same| same[0])
}
