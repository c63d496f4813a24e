//! The report's HTML. It has no script, and its policy lets it load nothing.

use super::map::map;
use super::markup::{Html, html};
use super::{Cluster, Column, Count, Report, Section};
use crate::cli::shared::{counted, thousands};
use crate::cli::web::ASSETS;

/// How many of a column's values each cluster shows.
const VALUES_SHOWN: usize = 5;

pub fn page(report: &Report, sections: &[Section]) -> String {
    let file = report.db.file_stem().unwrap_or_default().to_string_lossy();
    let title = report.title.as_deref().unwrap_or(&file);
    let sheets = ["theme.css", "report.css"].iter().filter_map(|name| ASSETS.get_file(name)?.contents_utf8());
    let links = sections.iter().filter(|_| sections.len() > 1);
    let links = links.map(|section| html!("<li><a href='#run-{}'>{}</a></li>", section.run.run, section.run.heading));
    html!(
        "<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>\n\
         <meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name='viewport' content='width=device-width, initial-scale=1'>\n\
         <title>{}</title>\n<style>{}</style></head>\n\
         <body><header><h1>{}</h1><p class='muted'>{}</p><ol>{}</ol></header>\n\
         <main>{}</main>\n<footer class='muted'>Made with docword {}.</footer></body></html>\n",
        title,
        Html(sheets.collect()),
        title,
        contents(report, sections),
        links.collect::<Html>(),
        sections.iter().map(|section| section.html(report, sections.len() > 1)).collect::<Html>(),
        env!("CARGO_PKG_VERSION"),
    )
    .0
}

/// What of the user's data the file holds, for the sender and the reader alike.
pub fn contents(report: &Report, sections: &[Section]) -> String {
    let examples = sections.iter().flat_map(|section| section.examples.values().flatten());
    let text = match examples.filter(|example| example.text.is_some()).count() {
        0 => "no document's text, only keywords".into(),
        count => format!(
            "the text of {}: up to {} for each cluster, cut at {} characters",
            counted(count, "document"),
            counted(report.examples as usize, "typical example"),
            report.length
        ),
    };
    let columns = sections.iter().take(1).flat_map(|section| &section.columns).map(|(column, _)| &*column.name);
    let rest = match (report.ids, columns.collect::<Vec<_>>().join(", ")) {
        (false, columns) if columns.is_empty() => "It holds no ids and no other columns".into(),
        (true, columns) if columns.is_empty() => "It holds their ids, and no other columns".into(),
        (false, columns) => format!("It holds no ids, and of the other columns only counts by {columns}"),
        (true, columns) => format!("It holds their ids, and of the other columns only counts by {columns}"),
    };
    format!("This report holds {text}. {rest}.")
}

pub fn anchor(section: &Section, cluster: &Cluster) -> String {
    format!("run-{}-cluster-{}", section.run.run, cluster.cluster)
}

impl Section {
    fn clustered(&self) -> usize {
        self.clusters.iter().map(|cluster| cluster.size).sum()
    }

    /// What every share is of.
    fn answered(&self) -> usize {
        self.clustered() + self.left_out.iter().map(|group| group.size * usize::from(group.answered)).sum::<usize>()
    }

    fn html(&self, report: &Report, is_headed: bool) -> Html {
        let total = self.clustered() + self.left_out.iter().map(|group| group.size).sum::<usize>();
        let shares = match self.answered() {
            all if all == total => String::new(),
            some => format!(" Shares are of the {} that hold an answer.", thousands(some)),
        };
        let sample = match self.places.len() {
            all if all == self.clustered() => "Each dot is a document.".into(),
            some => format!("Each dot is one of a sample of {} documents.", thousands(some)),
        };
        html!(
            "<section id='run-{}'>{}\n<p class='lead'>{} in {}.{}</p>\n\
             <div class='overview'><figure class='card'>{}\
             <figcaption class='muted'>{} Alike clusters lie near each other.</figcaption></figure>\n{}</div>\n\
             <div class='clusters'>{}</div>\n<p class='muted'>Run {} of {}, by the method {}, on {}.</p></section>\n",
            self.run.run,
            if is_headed { html!("<h2>{}</h2>", self.run.heading) } else { Html::default() },
            counted(total, "document"),
            counted(self.clusters.len(), "cluster"),
            shares,
            map(self),
            sample,
            self.sizes(),
            self.clusters.iter().map(|cluster| self.card(report, cluster)).collect::<Html>(),
            self.run.run,
            self.run.corpus,
            self.run.method,
            self.run.created,
        )
    }

    fn sizes(&self) -> Html {
        let (answered, largest) = (self.answered(), self.clusters.first().map_or(0, |cluster| cluster.size));
        let clusters = self.clusters.iter().map(|cluster| {
            html!(
                "<tr class='{}'><th scope='row'><a href='#{}'>{}</a>{}</th><td>{}</td><td>{}</td></tr>\n",
                cluster.colour(),
                anchor(self, cluster),
                cluster.title(),
                html!("<span class='bar' style='width: {}'></span>", percent(cluster.size, largest)),
                thousands(cluster.size),
                percent(cluster.size, answered),
            )
        });
        let left_out = self.left_out.iter().map(|group| {
            let share = if group.answered == 1 { percent(group.size, answered) } else { "–".into() };
            let (status, size) = (&group.status, thousands(group.size));
            html!(
                "<tr class='muted'><th scope='row'>No cluster: {}</th><td>{}</td><td>{}</td></tr>\n",
                status,
                size,
                share
            )
        });
        html!(
            "<div class='card'><table><thead><tr><th>Cluster</th><th>Count</th><th>Share</th></tr></thead>\n\
             <tbody>{}</tbody></table></div>",
            clusters.chain(left_out).collect::<Html>()
        )
    }

    fn card(&self, report: &Report, cluster: &Cluster) -> Html {
        let keywords = cluster.keywords.iter().flat_map(|keywords| keywords.split(", "));
        let columns = self.columns.iter().filter_map(|(column, counts)| Some((column, counts.get(&cluster.cluster)?)));
        let examples = self.examples.get(&cluster.cluster).into_iter().flatten().map(|example| {
            let id = example.name.iter().filter(|_| report.ids).map(|name| html!("<cite>{}</cite>", name));
            match (example.text.as_deref().unwrap_or_default(), id.collect::<Html>()) {
                ("", id) if id.0.is_empty() => id,
                (text, id) => html!("<blockquote dir='auto'>{}{}</blockquote>\n", text, id),
            }
        });
        html!(
            "<article class='card {}' id='{}'><h3><span class='dot'></span>{}</h3>\n\
             <p class='muted'>{} · {}</p><p class='chips'>{}</p>\n{}{}</article>\n",
            cluster.colour(),
            anchor(self, cluster),
            cluster.title(),
            counted(cluster.size, "document"),
            percent(cluster.size, self.answered()),
            keywords.map(|keyword| html!("<span class='chip'>{}</span> ", keyword)).collect::<Html>(),
            columns.map(|(column, counts)| commonest(column, counts, cluster.size)).collect::<Html>(),
            examples.collect::<Html>(),
        )
    }
}

fn commonest(column: &Column, counts: &[Count], size: usize) -> Html {
    let values = counts.iter().take(VALUES_SHOWN).map(|count| {
        let value = match (count.value.as_str(), count.value.as_f64().zip(column.grain.parse::<f64>().ok())) {
            (Some(monday), _) if column.grain.starts_with("week") => format!("week of {monday}"),
            (Some(text), _) => format!("{text:.80}"),
            (_, Some((start, width))) => {
                let decimals = column.grain.split_once('.').map_or(0, |(_, decimals)| decimals.len());
                format!("{start:.decimals$} to {:.decimals$}", start + width)
            }
            _ => "empty".into(),
        };
        format!("{value} ({})", percent(count.size, size))
    });
    html!("<p class='values'><b>{}</b> {}</p>\n", column.name, values.collect::<Vec<_>>().join(" · "))
}

fn percent(part: usize, whole: usize) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}
