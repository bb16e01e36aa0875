//! What a baked folder holds of a server's level, and adding a fetched file to one.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use schemas::archive::{Fault, Kind};
use schemas::folder::Writer;
use schemas::light::Light;
use schemas::manifest::Scene;
use schemas::model::Model;
use schemas::navigation::Navigation;
use schemas::products::Product;
use schemas::render::Render;
use schemas::world::World;
use schemas::{Archive, Folder, Hash};

use super::Needs;
use crate::baked::Baked;
use crate::net::listing::{FileKind, Listing};

/// Opens a file as strictly as any archive.
pub fn check(kind: FileKind, path: &Path, hash: Hash) -> Result<(), Fault> {
    let opened = match kind {
        FileKind::World => Archive::<World>::open(path, hash).map(drop),
        FileKind::Render => Archive::<Render>::open(path, hash).map(drop),
        FileKind::Model => Archive::<Model>::open(path, hash).map(drop),
        FileKind::Light => Archive::<Light>::open(path, hash).map(drop),
        FileKind::Navigation => Archive::<Navigation>::open(path, hash).map(drop),
    };
    opened.map_err(|error| error.fault)
}

pub fn path_of(folder: &Folder, listing: &Listing, kind: FileKind, hash: Hash) -> PathBuf {
    match kind.is_product() {
        true => folder.product_file(hash, kind.extension()),
        false => folder.path().join(listing.file_name(kind, hash).as_str()),
    }
}

/// The hash of a map's product of that kind.
pub fn product_of(folder: &Folder, map: &str, kind: FileKind) -> Option<Hash> {
    let name = match kind {
        FileKind::Light => folder.product_name::<Light>(map),
        FileKind::Navigation => folder.product_name::<Navigation>(map),
        _ => return None,
    };
    let hash = name.ok()??.hash;
    folder.product_file(hash, kind.extension()).is_file().then_some(hash)
}

/// The folder's map that has the server's world. Of several, it is the one that is most alike.
pub fn find(folder: &Folder, listing: &Listing) -> Option<Baked> {
    let scenes = folder.manifest().ok()?.scenes;
    let alike = scenes.iter().filter(|(_, scene)| scene.world.hash() == listing.world.hash());
    let rank = |(name, scene): &(&String, &Scene)| {
        (scene.render.hash() == listing.render.hash(), **name == listing.map())
    };
    Baked::open(folder.clone(), Some(alike.max_by_key(rank)?.0)).ok()
}

/// Whether the art that `baked` names can be opened.
pub fn has_art(baked: &Baked) -> bool {
    let folder = &baked.folder;
    folder.open::<Render>(&baked.scene.render).is_ok()
        && baked.dummy.iter().all(|name| folder.open::<Model>(name).is_ok())
}

/// Whether it names all else that is needed. Another pass of the same level's light serves as well.
pub fn is_complete(baked: &Baked, listing: &Listing, needs: Needs) -> bool {
    needs.kinds().iter().all(|&kind| {
        let theirs = listing.file(kind).map(|file| file.hash());
        match kind {
            FileKind::World => true,
            FileKind::Render => theirs == Some(baked.scene.render.hash()),
            FileKind::Model => theirs == baked.dummy.as_ref().map(|name| name.hash()),
            _ => theirs.is_none() || product_of(&baked.folder, &baked.name, kind).is_some(),
        }
    })
}

/// Moves a file that has been checked into its place.
pub fn add(
    (folder, writer): (&Folder, &Writer<'_>),
    listing: &Listing,
    (kind, hash): (FileKind, Hash),
    file: &Path,
) -> Result<()> {
    fn publish<K: Kind>(writer: &Writer<'_>, map: &str, file: &Path, hash: Hash) -> Result<()> {
        let archive = Archive::<K>::open(file, hash)?;
        fs::remove_file(file)?;
        Ok(writer.publish_product(map, &Product { archive, inputs: hash })?)
    }
    match kind {
        FileKind::Light => publish::<Light>(writer, &listing.map(), file, hash),
        FileKind::Navigation => publish::<Navigation>(writer, &listing.map(), file, hash),
        _ => Ok(fs::rename(file, path_of(folder, listing, kind, hash))?),
    }
}

/// Makes the listed level the folder's map of that name.
pub fn publish((folder, writer): (&Folder, &Writer<'_>), listing: &Listing) -> Result<Baked> {
    let map = listing.map();
    let name = |kind, hash| listing.file_name(kind, hash);
    writer.publish(|manifest| {
        manifest.scenes.retain(|_, scene| folder.path().join(scene.world.as_str()).exists());
        let world = name(FileKind::World, listing.world.hash());
        let render = name(FileKind::Render, listing.render.hash());
        manifest.scenes.insert(map.clone(), Scene { render, world });
        manifest.dummy = listing.model.map(|file| name(FileKind::Model, file.hash()));
    })?;
    if listing.light.is_none() {
        writer.remove_product::<Light>(&map)?;
    }
    Ok(Baked::open(folder.clone(), Some(&map))?)
}
