//! The report's map, as SVG that needs no script.

use serde::Deserialize;

use super::markup::{Html, html};
use super::page::anchor;
use super::{Cluster, Section, by_cluster};

/// The most room that the points take, and the margin that names may use, in about a pixel.
const ROOM: [f64; 2] = [820.0, 600.0];
const MARGIN: [f64; 2] = [90.0, 40.0];
/// The height of a line of a name.
const LINE: f64 = 16.0;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Place {
    cluster: i64,
    x: f64,
    y: f64,
}

/// Where a name stands, and half its width and height.
struct Label {
    centre: [f64; 2],
    reach: [f64; 2],
}

impl Label {
    fn touches(&self, other: &Self) -> bool {
        (0..2).all(|axis| (self.centre[axis] - other.centre[axis]).abs() < self.reach[axis] + other.reach[axis] + 4.0)
    }
}

pub fn map(section: &Section) -> Html {
    let bounds = |of: fn(&Place) -> f64| {
        let (low, high) = section.places.iter().map(of).fold((0.0, 0.0), |(a, b), at| (at.min(a), at.max(b)));
        (low - 1.0, high - low + 2.0)
    };
    let ((left, width), (top, height)) = (bounds(|place| place.x), bounds(|place| place.y));
    let scale = (ROOM[0] / width).min(ROOM[1] / height);
    let inset = MARGIN[0] + (ROOM[0] - width * scale) / 2.0;
    let on_page = |place: &&Place| [inset + (place.x - left) * scale, MARGIN[1] + (place.y - top) * scale];

    let islands = by_cluster(&section.places, |place| place.cluster);
    let (mut shapes, mut names, mut shown) = (Vec::new(), Vec::new(), Vec::<Label>::new());
    for cluster in &section.clusters {
        let Some(places) = islands.get(&cluster.cluster) else { continue };
        let points: Vec<_> = places.iter().map(on_page).collect();
        shapes.push(island(section, cluster, &points, scale));

        // Larger clusters come first, and so get their names where room is short.
        let title = cluster.title();
        let lines: Vec<_> = title.split(", ").take(2).map(shortened).collect();
        let mut centre = [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64);
        let reach =
            [lines.iter().map(|line| text_width(line) / 2.0).fold(0.0, f64::max), lines.len() as f64 * LINE / 2.0];
        // Where the dots are few and large, a name goes above them.
        if scale > 9.0 {
            centre[1] = points.iter().map(|point| point[1]).fold(centre[1], f64::min) - reach[1] - 10.0;
        }
        let label = Label { centre, reach };
        if !shown.iter().any(|other| other.touches(&label)) {
            let y = |at: usize| (centre[1] - reach[1] + (at as f64 + 0.5) * LINE).round();
            let line = |(at, line)| html!("<text x='{}' y='{}'>{}</text>", centre[0].round(), y(at), line);
            names.extend(lines.iter().enumerate().map(line));
            shown.push(label);
        }
    }
    html!(
        "<svg class='atlas' viewBox='0 0 {} {}' role='group' aria-label='A map of the clusters'>{}{}</svg>",
        ROOM[0] + 2.0 * MARGIN[0],
        (height * scale + 2.0 * MARGIN[1]).ceil(),
        Html::from_iter(shapes),
        Html::from_iter(names),
    )
}

/// Its points are drawn twice: wide and faint for the land, then as dots.
fn island(section: &Section, cluster: &Cluster, points: &[[f64; 2]], scale: f64) -> Html {
    let dots: String = points.iter().map(|[x, y]| format!("M{x:.1} {y:.1}h0")).collect();
    let stroke =
        |class: &str, width: f64| html!("<path class='{}' stroke-width='{}' d='{}'/>", class, width.ceil(), dots);
    html!(
        "<a class='island {}' href='#{}'><title>{}</title>{}{}</a>",
        cluster.colour(),
        anchor(section, cluster),
        cluster.title(),
        stroke("land", scale * 3.2),
        stroke("dots", (scale * 0.8).clamp(2.6, 13.0)),
    )
}

fn shortened(name: &str) -> String {
    const LENGTH: usize = 26;
    if name.chars().count() > LENGTH { format!("{}…", format!("{name:.LENGTH$}").trim_end()) } else { name.into() }
}

/// Roughly: East Asian characters are twice as wide as the rest.
fn text_width(text: &str) -> f64 {
    text.chars().map(|c| if c < '\u{2e80}' { 7.5 } else { 14.0 }).sum()
}
