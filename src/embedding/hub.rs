//! From a model's name to a folder of its files. This is docword's only use of the network.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};
use ureq::Agent;
use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};

pub const TOKENIZER: &str = "tokenizer.json";
pub const POOLING: &str = "1_Pooling/config.json";
pub const SETTINGS: &str = "sentence_bert_config.json";
/// In order of preference. 8-bit weights are a quarter the size, and quicker.
pub const WEIGHTS: [&str; 4] = ["onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx"];

/// `Xenova/NAME` is an export of these publishers' NAME. Anyone else's model may only share the name.
const EXPORTED_OWNERS: [&str; 4] = ["sentence-transformers", "intfloat", "BAAI", "thenlper"];

pub struct Location {
    /// A folder's absolute path, or `OWNER/NAME`.
    pub name: String,
    pub folder: PathBuf,
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn is_offline() -> bool {
    variable("HF_HUB_OFFLINE").is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()))
}

impl Location {
    pub fn of(name: &str) -> Result<Self> {
        if Path::new(name).is_dir() {
            let folder = fs::canonicalize(name)?;
            return Ok(Self { name: folder.to_string_lossy().into(), folder });
        }
        let (owner, model) = name.split_once('/').unwrap_or(("sentence-transformers", name));
        let is_plain = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        ensure!(
            is_plain(owner) && is_plain(model),
            "the model {name} is neither a folder nor a name such as all-MiniLM-L6-v2"
        );
        let caches = variable("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
        let home = variable("HF_HOME").map(PathBuf::from).or_else(|| Some(caches?.join("huggingface")));
        let home = home.context("there is no home folder to keep models in: set HF_HOME")?;
        Ok(Self { name: format!("{owner}/{model}"), folder: home.join("docword").join(owner).join(model) })
    }

    /// The folder appears whole or not at all.
    pub fn download(&self) -> Result<()> {
        ensure!(!is_offline(), "the model {} has not been downloaded, and HF_HUB_OFFLINE is set", self.name);
        let parent = self.folder.parent().unwrap_or(&self.folder);
        let partial = fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent));
        let partial = partial.with_context(|| format!("cannot keep models in {}: set HF_HOME", parent.display()))?;
        Hub::new().fetch_model(&self.name, partial.path())?;
        // Another process may have finished first.
        let renamed = fs::rename(partial.path(), &self.folder);
        renamed.or_else(|error| if self.folder.is_dir() { Ok(()) } else { Err(error.into()) })
    }
}

struct Hub {
    agent: Agent,
    endpoint: String,
}

impl Hub {
    fn new() -> Self {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds everywhere")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("docword/", env!("CARGO_PKG_VERSION")))
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_resolve(Some(Duration::from_secs(15)))
            .timeout_connect(Some(Duration::from_secs(15)))
            .timeout_per_read(Some(Duration::from_secs(120)));
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        Self { agent: config.build().into(), endpoint: endpoint.trim_end_matches('/').into() }
    }

    fn fetch_model(&self, name: &str, folder: &Path) -> Result<()> {
        ensure!(
            self.fetch(name, TOKENIZER, folder)?,
            "there is no model {name} with a {TOKENIZER} at {}, nor such a folder. Check the name; a private model \
             needs HF_TOKEN",
            self.endpoint
        );
        self.fetch(name, POOLING, folder)?;
        self.fetch(name, SETTINGS, folder)?;

        let exported = name.split_once('/').filter(|(owner, _)| EXPORTED_OWNERS.contains(owner));
        let export = exported.map(|(_, model)| format!("Xenova/{model}"));
        for file in WEIGHTS {
            for repository in [Some(name), export.as_deref()].into_iter().flatten() {
                if self.fetch(repository, file, folder)? {
                    return Ok(());
                }
            }
        }
        bail!("the model {name} has no ONNX weights at {}: export it to ONNX, and give the folder", self.endpoint)
    }

    /// False if the hub lacks the file, or will not say.
    fn fetch(&self, repository: &str, file: &str, folder: &Path) -> Result<bool> {
        let mut request = self.agent.get(format!("{}/{repository}/resolve/main/{file}", self.endpoint));
        if let Some(token) = variable("HF_TOKEN") {
            request = request.header("Authorization", format!("Bearer {}", token.trim()));
        }
        let failed = || {
            format!(
                "cannot download {repository} from {}. Check the network, or give --model (@model) a folder",
                self.endpoint
            )
        };
        let response = match request.call() {
            Err(ureq::Error::StatusCode(401 | 403 | 404)) => return Ok(false),
            other => other.with_context(failed)?,
        };
        let path = folder.join(file);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let mut target = fs::File::create(path)?;
        io::copy(&mut response.into_body().into_reader(), &mut target).with_context(failed)?;
        target.sync_all()?;
        Ok(true)
    }
}
