//! Learning topics from labelled documents. `docs/classify.md` has the equations.

pub mod by_cluster;
pub mod features;
pub mod labels;
pub mod phrases;
pub mod scores;
pub mod svm;
