//! Groups a column's values for a chart. A *grain* says how: `value`, a width such as `50` for
//! numbers, or `day`, `week`, `month` or `year`, followed by ` dmy` where dates start with the day.

use anyhow::{Context, Result};
use chrono::{Datelike, NaiveDate, Weekday};

use crate::sqlite::{Aggregate, Args, Value};

/// A chart of numbers has about this many bars at most.
const BARS: usize = 20;

/// `column_grain(value)`: the grain that suits these values.
#[derive(Default)]
pub struct Sample(Vec<String>);

impl Aggregate for Sample {
    fn step(&mut self, args: Args<'_>) -> Result<()> {
        self.0.extend(args.text(0).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty()));
        Ok(())
    }

    fn finish(self) -> Result<Value> {
        Ok(self.date_grain().or_else(|| self.number_grain()).unwrap_or("value".into()).into())
    }
}

impl Sample {
    /// The values that `read` understands, unless more than one in twenty is something else.
    fn read_as<T>(&self, read: impl Fn(&str) -> Option<T>) -> Option<Vec<T>> {
        let read: Vec<_> = self.0.iter().filter_map(|value| read(value)).collect();
        (read.len() * 20 >= self.0.len() * 19).then_some(read)
    }

    fn date_grain(&self) -> Option<String> {
        let read = |day_first| self.read_as(|value| date(value, day_first)).unwrap_or_default();
        let (month_first, day_first) = (read(false), read(true));
        let (dates, order) = if day_first.len() > month_first.len() { (day_first, " dmy") } else { (month_first, "") };
        let period = match (*dates.iter().max()? - *dates.iter().min()?).num_days() {
            ..=31 => "day",
            32..=210 => "week",
            211..=1500 => "month",
            _ => "year",
        };
        Some(format!("{period}{order}"))
    }

    fn number_grain(&self) -> Option<String> {
        let mut numbers = self.read_as(number)?;
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();
        let least = (numbers.last()? - numbers[0]) / BARS as f64;
        let widths = [1.0, 2.0, 5.0, 10.0].map(|digit| tidy(digit * 10f64.powf(least.log10().floor())));
        let width = widths.into_iter().find(|&width| width >= least && width.is_normal());
        width.filter(|_| numbers.len() > BARS).map(|width| width.to_string())
    }
}

/// The value itself, the start of its range, or the start of its period. NULL if it has none.
pub fn group(value: &str, grain: &str) -> Result<Value> {
    let (period, day_first) = grain.strip_suffix(" dmy").map_or((grain, false), |period| (period, true));
    let name = |name: fn(NaiveDate) -> String| date(value, day_first).map(name).into();
    Ok(match period {
        "value" => Some(value).filter(|value| !value.is_empty()).into(),
        "day" => name(|date| date.to_string()),
        "week" => name(|date| date.week(Weekday::Mon).first_day().to_string()),
        "month" => name(|date| format!("{:04}-{:02}", date.year(), date.month())),
        "year" => name(|date| format!("{:04}", date.year())),
        _ => {
            let width = number(grain).filter(|&width| width > 0.0);
            let width = width.context("the grain must be value, day, week, month, year or a width")?;
            number(value).map(|number| tidy(tidy(number / width).floor() * width)).into()
        }
    })
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Rounds away the error of binary fractions, so that 0.3 lies in the range from 0.3.
fn tidy(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

/// Reads 2026-09-30, 9/30/2026 or 30.9.2026, and passes over a time after it.
fn date(text: &str, day_first: bool) -> Option<NaiveDate> {
    let mut parts = text.split([' ', 'T', ',']).next()?.splitn(3, ['-', '/', '.']);
    let (year, month, day) = match (parts.next()?, parts.next()?, parts.next()?) {
        (year, month, day) if year.len() == 4 => (year, month, day),
        (_, _, year) if year.len() != 4 => return None,
        (day, month, year) if day_first || text.get(..3)?.contains('.') => (year, month, day),
        (month, day, year) => (year, month, day),
    };
    NaiveDate::from_ymd_opt(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?)
}
