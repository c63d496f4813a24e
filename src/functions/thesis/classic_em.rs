//! The functions of `sql/methods/em_classic.sql`.

use anyhow::{Result, ensure};

use super::{cluster_count, weights_and_members};
use crate::kernels::classic_em::{NaiveBayes, clusters, deal, e_step, m_step, vocabulary};
use crate::kernels::weighting::Weights;
use crate::model::Scorer;
use crate::model::linear::Linear;
use crate::sqlite::{Registry, Rows};

pub fn register(registry: Registry<'_>) -> Result<()> {
    registry.kernel("classic_deal", 3, |args| {
        let count = args.object::<Weights>(0)?.documents.len();
        Ok(deal(count, cluster_count(args, 1, count)?, args.get(2)?))
    })?;
    registry.kernel("classic_m_step", 2, |args| {
        weights_and_members(args).map(|(weights, members)| m_step(&weights, &members))
    })?;
    registry.kernel("classic_e_step", 2, |args| {
        let (weights, model) = (args.object::<Weights>(0)?, args.object::<NaiveBayes>(1)?);
        ensure!(model.vocabulary == vocabulary(&weights), "the parameters are of other words");
        Ok(e_step(&weights, &model))
    })?;
    registry.kernel("classic_scorer", 2, |args| {
        let (weights, members) = weights_and_members(args)?;
        Ok(Scorer::Linear(Linear::from_naive_bayes(&weights, &m_step(&weights, &members))))
    })?;

    // The working tables count clusters from 1.
    registry.rows("classic_clusters", "weights, members", "Cluster, Pcj, nWords", |args| {
        let (weights, members) = weights_and_members(args)?;
        let numbered = (1_usize..).zip(clusters(&weights, &members));
        Ok(numbered.map(|(number, cluster)| [number.into(), cluster.log_prior.into(), cluster.words.into()]).collect())
    })?;
    registry.rows("classic_words", "weights", "Word", |args| {
        let weights = args.object::<Weights>(0)?;
        let mut words: Vec<_> = vocabulary(&weights).iter().map(|&word| weights.documents.words[word].word).collect();
        words.sort_unstable();
        Ok(Rows::new(words.len(), move |at, _| words[at].into()))
    })?;
    registry.rows("classic_word_clusters", "weights, members", "Word, Cluster, nWordt, Pwtcj", |args| {
        let (weights, members) = weights_and_members(args)?;
        let model = m_step(&weights, &members);
        let words = model.vocabulary.len();
        Ok(Rows::new(words * members.k, move |at, column| {
            let (cluster, word) = (at / words, model.vocabulary[at % words]);
            match column {
                0 => weights.documents.words[word].word.into(),
                1 => (cluster + 1).into(),
                2 => model.counts(word)[cluster].into(),
                _ => model.log_probabilities(word)[cluster].into(),
            }
        }))
    })
}
