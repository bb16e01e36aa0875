//! Slow products of a scene, such as its bounced light. Each is an archive of its own, so that a
//! level can be published with the last ones while new ones are made.
//!
//! They lie in a subfolder under an index of their own, where version 1's programs neither look nor
//! sweep. None of them enters the hash that decides who may join.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::archive::Kind;
use crate::folder::{PARTIAL, Writer, failed, remove_where, replace};
use crate::{Archive, Folder, FolderError, Hash, Manifest};

const FOLDER: &str = "hulken-products";
const INDEX: &str = "index.json";

pub struct Product<K> {
    pub archive: Archive<K>,
    /// The hash of all that it was made from, by which a bake sees that it is out of date.
    pub inputs: Hash,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ProductName {
    pub hash: Hash,
    pub inputs: Hash,
}

/// By scene, and then by the extension of the product's kind.
type Index = BTreeMap<String, BTreeMap<String, Entry>>;

#[derive(Serialize, Deserialize)]
struct Entry {
    inputs: String,
    hash: String,
}

impl Folder {
    /// The last product of that kind that was published for `scene`.
    #[doc(hidden)]
    pub fn product<K: Kind>(&self, scene: &str) -> Result<Option<Product<K>>, FolderError> {
        loop {
            let Some(name) = self.product_name::<K>(scene)? else { return Ok(None) };
            match Archive::open(&self.product_path::<K>(name.hash), name.hash) {
                // A newer one has just taken its place.
                Err(_) if self.product_name::<K>(scene)? != Some(name) => {}
                archive => return Ok(Some(Product { archive: archive?, inputs: name.inputs })),
            }
        }
    }

    /// As [`Self::product`], without opening it.
    #[doc(hidden)]
    pub fn product_name<K: Kind>(&self, scene: &str) -> Result<Option<ProductName>, FolderError> {
        let index = self.product_index()?;
        let Some(entry) = index.get(scene).and_then(|kinds| kinds.get(K::EXTENSION)) else {
            return Ok(None);
        };
        let parse = |text| Hash::from_hex(text).map_err(|error| self.damaged_index(error));
        Ok(Some(ProductName { hash: parse(&entry.hash)?, inputs: parse(&entry.inputs)? }))
    }

    /// The subfolder that holds them.
    #[doc(hidden)]
    pub fn products(&self) -> PathBuf {
        self.path().join(FOLDER)
    }

    fn product_path<K: Kind>(&self, hash: Hash) -> PathBuf {
        self.product_file(hash, K::EXTENSION)
    }

    /// Where the product with that hash and extension belongs.
    #[doc(hidden)]
    pub fn product_file(&self, hash: Hash, extension: &str) -> PathBuf {
        self.products().join(format!("{hash}.{extension}"))
    }

    fn product_index(&self) -> Result<Index, FolderError> {
        let path = self.products().join(INDEX);
        if !path.is_file() {
            return Ok(Index::new());
        }
        let bytes = fs::read(&path).map_err(failed("read", &path))?;
        serde_json::from_slice(&bytes).map_err(|error| self.damaged_index(error))
    }

    fn damaged_index(&self, cause: impl ToString) -> FolderError {
        FolderError::Damaged { path: self.products().join(INDEX), cause: cause.to_string() }
    }
}

impl Writer<'_> {
    /// Replaces the scene's product of that kind. A damaged index is started anew.
    #[doc(hidden)]
    pub fn publish_product<K: Kind>(
        &self,
        scene: &str,
        product: &Product<K>,
    ) -> Result<(), FolderError> {
        let hash = product.archive.hash();
        let path = self.folder.product_path::<K>(hash);
        fs::create_dir_all(self.folder.products())
            .and_then(|()| replace(&path, product.archive.bytes()))
            .map_err(failed("write", &path))?;
        let mut index = self.folder.product_index().unwrap_or_default();
        let entry = Entry { inputs: product.inputs.to_string(), hash: hash.to_string() };
        index.entry(scene.into()).or_default().insert(K::EXTENSION.into(), entry);
        self.write_product_index(&index)
    }

    /// Removes the scene's product of that kind, if it has one.
    #[doc(hidden)]
    pub fn remove_product<K: Kind>(&self, scene: &str) -> Result<(), FolderError> {
        let mut index = self.folder.product_index().unwrap_or_default();
        let removed = index.get_mut(scene).and_then(|kinds| kinds.remove(K::EXTENSION));
        removed.map_or(Ok(()), |_| self.write_product_index(&index))
    }

    /// Removes the products of the scenes that `manifest` lacks.
    pub(crate) fn forget_products(&self, manifest: &Manifest) -> Result<(), FolderError> {
        let mut index = self.folder.product_index().unwrap_or_default();
        let before = index.len();
        index.retain(|scene, _| manifest.scenes.contains_key(scene));
        if index.len() == before { Ok(()) } else { self.write_product_index(&index) }
    }

    /// Also removes the archives that it does not name.
    fn write_product_index(&self, index: &Index) -> Result<(), FolderError> {
        let path = self.folder.products().join(INDEX);
        let text = serde_json::to_string_pretty(index).expect("its keys are strings");
        replace(&path, text.as_bytes()).map_err(failed("write", &path))?;
        let entries = || index.values().flat_map(BTreeMap::values);
        remove_where(&self.folder.products(), |name| {
            let stem = name.split('.').next().unwrap_or_default();
            let is_archive = Hash::from_hex(stem).is_ok();
            name.starts_with(PARTIAL) || is_archive && entries().all(|entry| entry.hash != stem)
        });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::{FileName, Scene};

    #[derive(rkyv::Archive, rkyv::Serialize)]
    struct Slow(u8);

    impl Kind for Slow {
        const EXTENSION: &'static str = "slo";

        fn check(_: &ArchivedSlow) -> Result<(), String> {
            Ok(())
        }
    }

    fn publish_scene(folder: &Folder, byte: u8) {
        let [render, world] =
            ["hbs", "hbw"].map(|kind| FileName::new("a", [byte; 32].into(), kind));
        let insert = |manifest: &mut Manifest| {
            manifest.scenes.insert("a".into(), Scene { render, world });
        };
        folder.lock().unwrap().publish(insert).unwrap();
    }

    fn publish_product(folder: &Folder, byte: u8) {
        let product =
            Product { archive: Archive::new(&Slow(byte)).unwrap(), inputs: [byte; 32].into() };
        folder.lock().unwrap().publish_product("a", &product).unwrap();
    }

    fn found(folder: &Folder) -> Option<(u8, Hash)> {
        let product = folder.product::<Slow>("a").unwrap()?;
        Some((product.archive.0, product.inputs))
    }

    #[test]
    fn a_product_outlasts_its_scenes_bakes_until_a_new_one_follows_or_the_scene_goes() {
        let place = tempfile::tempdir().unwrap();
        let folder = Folder::new(place.path());
        let files = || folder.products().read_dir().unwrap().count();
        publish_scene(&folder, 1);
        assert_eq!(found(&folder), None);
        assert!(!folder.products().exists());

        let manifest = folder.manifest().unwrap();
        publish_product(&folder, 1);
        assert_eq!(folder.manifest().unwrap(), manifest);
        publish_scene(&folder, 2);
        assert_eq!(found(&folder), Some((1, [1; 32].into())));
        publish_product(&folder, 2);
        assert_eq!(found(&folder), Some((2, [2; 32].into())));
        assert_eq!(files(), 2, "the index and the new one");

        folder.lock().unwrap().publish(|manifest| manifest.scenes.clear()).unwrap();
        assert_eq!(found(&folder), None);
        assert_eq!(files(), 1);
    }

    #[test]
    fn a_damaged_index_is_an_error_that_the_next_product_mends() {
        let place = tempfile::tempdir().unwrap();
        let folder = Folder::new(place.path());
        publish_product(&folder, 1);
        for text in ["{", r#"{"a": {"slo": {"inputs": "", "hash": "../../elsewhere"}}}"#] {
            fs::write(folder.products().join(INDEX), text).unwrap();
            assert!(matches!(folder.product::<Slow>("a"), Err(FolderError::Damaged { .. })));
            publish_scene(&folder, 1);
            publish_product(&folder, 3);
            assert_eq!(found(&folder), Some((3, [3; 32].into())));
        }
    }
}
