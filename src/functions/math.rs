//! The mathematics that our SQL uses, for hosts that are built without it.

use anyhow::Result;

use crate::sqlite::{Args, Registry};

type Unary = fn(f64) -> f64;

/// As SQLite's own functions read it: text may hold a number, and anything else is NULL.
fn number(args: Args<'_>, index: usize) -> Option<f64> {
    args.get(index).ok().or_else(|| args.text(index)?.trim().parse().ok())
}

pub fn register(registry: Registry<'_>) -> Result<()> {
    // Overriding one of the host's functions would make `load_extension()` fail.
    let lacks = |call: String| registry.connection().prepare(&format!("SELECT {call}")).is_err();
    let unary: [(&str, Unary); 5] = [
        ("ln", |x| if x > 0.0 { x.ln() } else { f64::NAN }),
        ("exp", f64::exp),
        ("sqrt", f64::sqrt),
        ("floor", f64::floor),
        ("ceil", f64::ceil),
    ];
    for (name, function) in unary {
        if lacks(format!("{name}(1)")) {
            registry.pure().scalar(name, 1, move |args| Ok(number(args, 0).map(function)))?;
        }
    }
    if lacks("power(1, 1)".into()) {
        registry.pure().scalar("power", 2, |args| Ok(number(args, 0).zip(number(args, 1)).map(|(x, y)| x.powf(y))))?;
    }
    Ok(())
}
