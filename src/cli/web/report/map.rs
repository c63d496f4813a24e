//! The report's map, as SVG that needs no script.

use serde::Deserialize;

use super::markup::{Html, html};
use super::page::anchor;
use super::{Cluster, Section, by_cluster};

/// The most room that the points take, and the margin that names may use, in about a pixel.
const ROOM: [f64; 2] = [820.0, 600.0];
const MARGIN: [f64; 2] = [90.0, 30.0];

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Place {
    cluster: i64,
    x: f64,
    y: f64,
}

/// Where a name stands, and half its width.
struct Label {
    centre: [f64; 2],
    reach: f64,
}

impl Label {
    fn touches(&self, other: &Self) -> bool {
        (self.centre[0] - other.centre[0]).abs() < self.reach + other.reach
            && (self.centre[1] - other.centre[1]).abs() < 24.0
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
        let name = shortened(&cluster.title());
        let centre = [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64);
        let label = Label { centre, reach: name.chars().map(|c| if c < '\u{2e80}' { 4.0 } else { 7.5 }).sum() };
        if !shown.iter().any(|other| other.touches(&label)) {
            names.push(html!("<text x='{}' y='{}'>{}</text>", centre[0].round(), centre[1].round(), name));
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
