//! Finds the row that names a grid's columns: below any title, or nowhere.

use foldhash::HashSet;

use super::columns::count_words;
use super::dialect::commonest;
use super::table::{Cell, Record};

/// The most rows that a title and its notes may take.
const TITLE_ROWS: usize = 20;

pub fn is_usual_name(cell: &str) -> bool {
    ["text", "id", "label"].iter().any(|name| name.eq_ignore_ascii_case(cell.trim()))
}

/// The header's place among `rows`, none of which is empty. `asked` are the columns that the user named.
pub fn find(rows: &[Record], asked: &[String]) -> Option<usize> {
    let is_asked = |cell: &str| asked.iter().any(|name| name.to_lowercase() == cell.to_lowercase());
    let is_known =
        |cell: &&Cell| is_usual_name(cell.trimmed()) || (is_asked(cell.trimmed()) && !is_number(cell.trimmed()));
    let known = |at: usize| rows[at].cells.iter().filter(is_known).count();
    let top = 0..rows.len().min(TITLE_ROWS);

    let width = commonest(rows.iter().map(Record::extent));
    let is_title = |row: &Record| {
        let filled = row.cells.iter().filter(|cell| !cell.is_blank()).count();
        row.extent() < width && (filled <= 2 || filled * 2 <= width)
    };
    let first_full = top.clone().find(|&at| !is_title(&rows[at]) || known(at) > 1).unwrap_or(0);
    // Notes can be as wide as the table. An empty row sets them apart from it.
    let is_after_gap = |at: usize| at > 0 && rows[at].line > last_line(&rows[at - 1]) + 1;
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

fn last_line(row: &Record) -> u64 {
    row.line + row.cells.iter().map(|cell| cell.as_text().unwrap_or_default().matches('\n').count() as u64).sum::<u64>()
}

/// How many more columns say that the first row names the others than that it is one of them.
fn votes(rows: &[Record]) -> i32 {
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
    let is_question = |cell: &str| cell.ends_with(['?', ':']);
    let is_sentence = |cell: &str| count_words(cell) > 3 || cell.ends_with(['.', '!']);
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

/// Dates and times count too.
fn is_number(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit()) && cell.chars().all(|c| c.is_ascii_digit() || " +-.,:/%".contains(c))
}
