//! Caches of what git would say again: in memory, and in files that can be deleted at any time.

use std::hash::Hash;
use std::io::Write;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use super::Repo;

/// Keeps what was used lately, within twice a budget of bytes.
pub(super) struct Recent<K, V> {
    young: FxHashMap<K, (V, usize)>,
    old: FxHashMap<K, (V, usize)>,
    used: usize,
    budget: usize,
}

impl<K: Hash + Eq + Copy, V: Clone> Recent<K, V> {
    pub fn new(budget: usize) -> Self {
        Self { young: FxHashMap::default(), old: FxHashMap::default(), used: 0, budget }
    }

    pub fn get(&mut self, key: K) -> Option<V> {
        if let Some((value, _)) = self.young.get(&key) {
            return Some(value.clone());
        }
        let (value, size) = self.old.remove(&key)?;
        self.insert(key, value.clone(), size);
        Some(value)
    }

    pub fn insert(&mut self, key: K, value: V, size: usize) {
        self.used += size;
        if self.used > self.budget {
            self.old = std::mem::take(&mut self.young);
            self.used = size;
        }
        self.young.insert(key, (value, size));
    }
}

impl Repo {
    /// What [`Self::save_cache`] kept under this name, unless it is damaged, from another version, or from before
    /// the clone was deepened or a graft or a replace ref changed.
    pub(super) fn load_cache<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        self.load_keyed_cache(name, &())
    }

    /// The same, unless it was saved with another key.
    pub fn load_keyed_cache<T: DeserializeOwned>(&self, name: &str, key: &impl Serialize) -> Option<T> {
        let bytes = std::fs::read(self.cache_file(name)).ok()?;
        let (seal, body) = bytes.split_first_chunk::<32>()?;
        (*seal == self.seal(key, body)).then(|| postcard::from_bytes(body).ok())?
    }

    /// A cache that cannot be written only costs time, so failures are ignored.
    pub(super) fn save_cache(&self, name: &str, value: &impl Serialize) {
        self.save_keyed_cache(name, &(), value);
    }

    pub fn save_keyed_cache(&self, name: &str, key: &impl Serialize, value: &impl Serialize) {
        let save = || {
            let (path, body) = (self.cache_file(name), postcard::to_stdvec(value).ok()?);
            std::fs::create_dir_all(path.parent()?).ok()?;
            // Written in place: the seal exposes a torn file, and a kill leaves no temporary one behind.
            let mut file = std::fs::File::create(path).ok()?;
            file.write_all(&self.seal(key, &body)).and_then(|()| file.write_all(&body)).ok()
        };
        save();
    }

    fn cache_file(&self, name: &str) -> PathBuf {
        let project = hex::encode(&Sha256::digest(self.prefix())[..4]);
        self.common_dir().join("driftbook").join("cache").join(format!("{name}-{project}"))
    }

    fn seal(&self, key: &impl Serialize, body: &[u8]) -> [u8; 32] {
        let context =
            postcard::to_stdvec(&(env!("CARGO_PKG_VERSION"), self.prefix(), &self.rewrites, key)).unwrap_or_default();
        Sha256::new().chain_update(context).chain_update(body).finalize().into()
    }
}
