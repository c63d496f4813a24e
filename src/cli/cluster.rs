//! `docword cluster`: import, cluster and print, in one transaction.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use super::import::{SourceOptions, dry_run};
use super::shared::options::{CdcOptions, RunOptions, VectorOptions};
use super::shared::{OutputOptions, Script, SessionOptions, is_database, say};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Method {
    /// A mixture of multinomials: the most accurate
    Em,
    /// Partitioning around medoids: a real document stands for each cluster
    Pam,
    /// Contextual document clustering: many tight groups, each named by a word
    Cdc,
    /// Spherical k-means
    Kmeans,
}

/// Import documents, cluster them and print the clusters
#[derive(Args)]
#[command(after_help = "\
Examples:
  docword cluster tickets.csv                  chooses k, and keeps tickets.db
  docword cluster survey.xlsx --text 'why'     the column with that word in its name
  docword cluster articles/ --folder-labels
  docword cluster tickets.db -k 8 --where \"region = 'EU'\"
  docword cluster app.db --query 'SELECT id, body, region FROM tickets' -k 12")]
pub struct Cluster {
    /// A file or a folder of documents, a database, or - for standard input
    source: PathBuf,
    /// Where to keep the results [default: the database itself, or the file's name with .db]
    #[arg(long, value_name = "FILE")]
    db: Option<PathBuf>,
    /// The number of clusters [default: chosen from the documents]
    #[arg(short, allow_negative_numbers = true)]
    k: Option<String>,
    /// How to cluster
    #[arg(long, default_value = "em", ignore_case = true)]
    method: Method,
    /// The seed of all random draws [default: 0]
    #[arg(long, allow_negative_numbers = true)]
    seed: Option<i64>,
    /// Run the paper's algorithm exactly
    #[arg(long)]
    classic: bool,
    /// Run the paper's algorithm in plain SQL
    #[arg(long)]
    thesis: bool,
    #[command(flatten)]
    source_options: SourceOptions,
    #[command(flatten)]
    vectors: VectorOptions,
    #[command(flatten)]
    cdc: CdcOptions,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    session: SessionOptions,
}

impl Cluster {
    pub fn run(self) -> Result<()> {
        self.check_options()?;
        let is_stdin = self.source == Path::new("-");
        ensure!(is_stdin || self.source.exists(), "{}: there is no such file", self.source.display());
        let from_database = is_database(&self.source);
        let db = self
            .db
            .clone()
            .unwrap_or_else(|| if from_database { self.source.clone() } else { default_database(&self.source) });
        let printer = self.output.printer()?;

        // Opening undoes a first run that was killed, which leaves the file empty. So this is asked twice.
        let is_in_use = || self.db.is_none() && !from_database && db.metadata().is_ok_and(|file| file.len() > 0);
        let taken = || format!("{} exists and is not a docword database: choose another with --db", db.display());
        ensure!(!is_in_use() || is_database(&db), taken());
        let session = self.session.open_or_create(&db)?;
        ensure!(!is_in_use() || session.database.is_initialised()?, taken());

        let imports = !(from_database
            && db == self.source
            && self.source_options.query.is_none()
            && session.database.is_initialised()?);
        if !imports && self.source_options.chooses_columns() {
            say("Nothing is imported, so --text, --id and --label are ignored. They need a file or --query.");
        }
        if self.source_options.dry_run {
            ensure!(imports, "--dry-run tries out an import, and there is nothing to import");
            let mut script = Script::default();
            self.add_import(&mut script, &db)?;
            return dry_run(&session, script, &self.output);
        }
        let run = session.run(&self.script(&db, imports)?)?;
        say(&format!("Run {run} is in {}.", db.display()));
        session.print_with("EXEC Show ?1", &[run], printer)
    }

    fn add_import(&self, script: &mut Script, db: &Path) -> Result<()> {
        self.source_options.add_import(script, db, std::slice::from_ref(&self.source))?.with("per_source", true);
        Ok(())
    }

    /// Refuses the options that the chosen method lacks, in the command line's own words.
    fn check_options(&self) -> Result<()> {
        let (vectors, is_papers) = (&self.vectors, self.classic || self.thesis);
        ensure!(self.method != Method::Kmeans || !is_papers, "k-means has no classic or thesis edition");
        ensure!(
            self.method == Method::Cdc || self.cdc == CdcOptions::default(),
            "--min-tf, --max-tf, --max-length and --alpha are for --method cdc"
        );
        ensure!(
            self.method != Method::Cdc || (vectors.weighting.is_none() && vectors.truncate.is_none()),
            "CDC works on plain counts, so it takes no --weighting or --truncate"
        );
        ensure!(
            vectors.dimensions.is_none() || (matches!(self.method, Method::Pam | Method::Kmeans) && !self.thesis),
            "--dimensions is for --method pam or kmeans, without --thesis"
        );
        ensure!(self.cdc.alpha.is_none() || is_papers, "--alpha needs --classic or --thesis");
        ensure!(!(is_papers && self.run.steers()), "--topic and --use-labels do not go with --classic or --thesis");
        Ok(())
    }

    fn script(&self, db: &Path, imports: bool) -> Result<Script> {
        let name = match self.method {
            Method::Em => "EM",
            Method::Pam => "PAM",
            Method::Cdc => "CDC",
            Method::Kmeans => "KMeans",
        };
        let procedure = if self.thesis { format!("thesis.{name}") } else { name.into() };

        let (mut script, source) = (Script::default(), &self.source_options);
        if imports {
            self.add_import(&mut script, db)?;
            script.exec(&procedure).raw("@corpus = @corpus").with("latest_import", true);
        } else {
            script.exec("Vectorize").with("corpus", source.corpus.clone()).with_all(&source.tokenizer)?;
            script.exec(&procedure).with("corpus", source.corpus.clone());
            // Naming the documents keeps a lesson's unsaved `thesis.Prepare` from choosing them.
            script.with("latest_import", self.thesis.then_some(false));
        }
        script
            .with("k", self.k.clone())
            .with("seed", self.seed)
            .with("classic", (self.classic && !self.thesis).then_some(true));
        script.with_all(&self.vectors)?.with_all(&self.cdc)?.with_all(&self.run)?;
        Ok(script)
    }
}

/// `data/tickets.csv.gz` keeps its results in `tickets.db`, in the current folder.
fn default_database(source: &Path) -> PathBuf {
    let unpacked = if source.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz")) {
        source.with_extension("")
    } else if source.file_name().is_none() {
        source.canonicalize().unwrap_or_default()
    } else {
        source.into()
    };
    let name = unpacked.file_name().filter(|&name| name != "-").unwrap_or("documents".as_ref());
    Path::new(name).with_extension("db")
}
