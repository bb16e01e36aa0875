//! Sections: what an archive holds beyond version 1's types.
//!
//! They lie between the header and the root's payload. rkyv finds a root at the end of its bytes,
//! so a reader that knows no sections reads the rest as ever. Header bytes 24..28 count them, and
//! a directory of 16-byte entries follows the header:
//!
//! | bytes | holds |
//! |---|---|
//! | 0..4 | a tag |
//! | 4..8 | zeros |
//! | 8..12 | where its rkyv payload starts in the file, a multiple of 16 |
//! | 12..16 | that payload's length |

mod animation;
mod bounce;
mod deformations;
mod drawing;
mod entities;
mod instances;
mod kinematics;
mod ladders;
mod lamps;
mod logic;
mod matches;
mod patrols;
mod physics;
mod presentation;
mod rigs;
mod scripts;
mod sounds;
mod world;

use std::io::{self, Read};
use std::marker::PhantomData;
use std::ops::Deref;

pub use animation::*;
pub use bounce::*;
use bytemuck::{Pod, Zeroable};
pub use deformations::*;
pub use drawing::*;
pub use entities::*;
pub use instances::*;
pub use kinematics::*;
pub use ladders::*;
pub use lamps::*;
pub use logic::*;
pub use matches::*;
pub use patrols::*;
pub use physics::*;
pub use presentation::*;
pub use rigs::*;
use rkyv::rancor::BoxedError;
use rkyv::util::AlignedVec;
pub use scripts::*;
pub use sounds::*;
pub use world::*;

use crate::archive::{Fault, HEADER_BYTES, Storable};
use crate::check::Checked;

const COUNT: std::ops::Range<usize> = 24..28;
const ALIGNMENT: usize = 16;

pub trait Section: Storable {
    const TAG: [u8; 4];
    /// The least format version of a file that has it. An earlier program would misplay that file.
    const VERSION: u32 = 1;

    /// The same, where it depends on what the section holds.
    fn version(&self) -> u32 {
        Self::VERSION
    }

    /// Checks all that readers rely on beyond structure.
    fn check(archived: &Self::Archived) -> Result<(), String>;
}

#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
struct Entry {
    tag: [u8; 4],
    zeros: u32,
    start: u32,
    length: u32,
}

/// The sections of an archive that is about to be written.
#[derive(Default)]
pub struct Sections {
    payloads: Vec<([u8; 4], AlignedVec)>,
    version: u32,
}

impl Sections {
    pub fn add<S: Section>(&mut self, section: &S) -> Result<(), Fault> {
        let payload = rkyv::to_bytes::<BoxedError>(section)
            .map_err(|error| Fault::Content(error.to_string()))?;
        self.payloads.push((S::TAG, payload));
        self.version = self.version.max(section.version());
        Ok(())
    }

    /// Those of a checked file, but for one. They come to that `version`.
    pub(crate) fn of_file(file: &[u8], except: [u8; 4], version: u32) -> Self {
        let copy = |entry: Entry| {
            let mut payload = AlignedVec::new();
            payload.extend_from_slice(entry.payload_in(file)?);
            Some((entry.tag, payload))
        };
        let kept = entries(file).into_iter().flatten().filter(|entry| entry.tag != except);
        Self { payloads: kept.filter_map(copy).collect(), version }
    }

    /// The format version of a file with these sections.
    pub fn version(&self) -> u32 {
        self.version.max(1)
    }

    /// How far they reach into their file.
    pub(crate) fn bytes(&self) -> usize {
        let each = self.payloads.iter().map(|(_, it)| it.len().next_multiple_of(ALIGNMENT));
        HEADER_BYTES + self.payloads.len() * size_of::<Entry>() + each.sum::<usize>()
    }

    /// Appends the directory and the payloads to a file that so far holds its header.
    pub(crate) fn write(&self, file: &mut AlignedVec) {
        file[COUNT].copy_from_slice(&(self.payloads.len() as u32).to_le_bytes());
        let mut start = HEADER_BYTES + self.payloads.len() * size_of::<Entry>();
        for (tag, payload) in &self.payloads {
            let length = payload.len() as u32;
            let entry = Entry { tag: *tag, zeros: 0, start: start as u32, length };
            file.extend_from_slice(bytemuck::bytes_of(&entry));
            start += payload.len().next_multiple_of(ALIGNMENT);
        }
        for (_, payload) in &self.payloads {
            file.extend_from_slice(payload);
            file.resize(file.len().next_multiple_of(ALIGNMENT), 0);
        }
    }
}

/// A copy of one section, which outlives its archive.
pub struct Kept<S> {
    bytes: AlignedVec,
    section: PhantomData<fn() -> S>,
}

impl<S: Section> Kept<S> {
    pub(crate) fn of(file: &[u8]) -> Option<Self> {
        let mut bytes = AlignedVec::new();
        bytes.extend_from_slice(payload::<S>(file).ok()??);
        rkyv::access::<S::Archived, BoxedError>(&bytes).ok()?;
        Some(Self { bytes, section: PhantomData })
    }
}

impl<S> Kept<S> {
    pub fn hash(&self) -> crate::Hash {
        blake3::hash(&self.bytes)
    }
}

impl<S: Section> Deref for Kept<S> {
    type Target = S::Archived;

    #[expect(unsafe_code, reason = "reading an archive in place")]
    fn deref(&self) -> &S::Archived {
        // SAFETY: the only constructor has validated these same bytes.
        unsafe { rkyv::access_unchecked(&self.bytes) }
    }
}

/// Whether a file lists that section. It reads no more than the directory, and checks nothing.
pub(crate) fn is_listed<S: Section>(mut file: impl Read) -> io::Result<bool> {
    let mut header = [0; HEADER_BYTES];
    file.read_exact(&mut header)?;
    let mut entry = Entry::zeroed();
    for _ in 0..bytemuck::pod_read_unaligned::<u32>(&header[COUNT]) {
        file.read_exact(bytemuck::bytes_of_mut(&mut entry))?;
        if entry.tag == S::TAG {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Entry {
    #[inline]
    fn payload_in(self, file: &[u8]) -> Option<&[u8]> {
        file.get(self.start as usize..)?.get(..self.length as usize)
    }
}

/// A whole file's directory, unless it is cut short.
#[inline]
fn entries(file: &[u8]) -> Option<impl Iterator<Item = Entry>> {
    let count: u32 = bytemuck::pod_read_unaligned(&file[COUNT]);
    let directory =
        file[HEADER_BYTES..].get(..(count as usize).saturating_mul(size_of::<Entry>()))?;
    Some(directory.chunks_exact(size_of::<Entry>()).map(bytemuck::pod_read_unaligned::<Entry>))
}

/// The bytes of the section of that type in a whole file, if it has one.
#[inline]
pub(crate) fn payload<S: Section>(file: &[u8]) -> Result<Option<&[u8]>, &'static str> {
    let mut entries = entries(file).ok_or("its list of sections is cut short")?;
    let Some(entry) = entries.find(|entry| entry.tag == S::TAG) else { return Ok(None) };
    entry.payload_in(file).map(Some).ok_or("a section is cut short")
}

/// That section, with its structure checked.
pub(crate) fn find<S: Section>(file: &[u8]) -> Result<Option<&S::Archived>, String> {
    let access = |payload| rkyv::access::<S::Archived, BoxedError>(payload);
    let found = payload::<S>(file)?.map(access).transpose();
    found.map_err(|_| "a section's structure is not valid".into())
}

/// Checks each section that this version knows. Those of later ones are passed over.
pub(crate) fn check(file: &[u8]) -> Checked {
    check_one::<Actuators>(file)?;
    check_one::<Bounce>(file)?;
    check_one::<Programs>(file)?;
    check_one::<FloatTextures>(file)?;
    check_one::<InstanceValues>(file)?;
    check_one::<WideViewTable>(file)?;
    check_one::<Animation>(file)?;
    check_one::<Kinematics>(file)?;
    check_one::<Ladders>(file)?;
    check_one::<Patrols>(file)?;
    check_one::<crate::tuning::Tuning>(file)?;
    check_one::<MatchRules>(file)?;
    check_one::<Entities>(file)?;
    check_one::<Scripts>(file)?;
    check_one::<Presentation>(file)?;
    physics::check(file)?;
    check_one::<Rigs>(file)?;
    deformations::check(file)?;
    sounds::check(file)?;
    lamps::check(file)?;
    world::check(file)
}

fn check_one<S: Section>(file: &[u8]) -> Checked {
    find::<S>(file)?.map_or(Ok(()), S::check)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Archive;
    use crate::material::Material;
    use crate::program::{Instruction, Op, Program};
    use crate::render::{ArchivedRender, Render};

    fn plain() -> Material {
        Material::plain("", [0.5; 3])
    }

    fn flagged() -> Archive<Render> {
        let mut sections = Sections::default();
        let program = Program { dithered: true, ..Program::from(&plain()) };
        sections.add(&Programs(vec![program])).unwrap();
        Archive::with_sections(&Render { draft: true, ..Render::default() }, &sections).unwrap()
    }

    #[test]
    fn a_reader_that_knows_no_sections_finds_the_root() {
        let archive = flagged();
        let root = rkyv::access::<ArchivedRender, BoxedError>(&archive.bytes()[HEADER_BYTES..]);
        assert!(root.unwrap().draft);
        assert!(archive.section::<Programs>().unwrap().of(0, &plain()).unwrap().dithered);
        assert!(archive.section::<ReflectedSky>().is_none());
    }

    #[test]
    fn a_damaged_directory_is_refused_and_an_unknown_tag_is_not() {
        let with = |at: usize, byte: u8| {
            let mut bytes = flagged().bytes().to_vec();
            bytes[at] = byte;
            Archive::<Render>::from_bytes(&bytes).is_ok()
        };
        assert!(!with(COUNT.end - 1, 1), "millions of sections");
        assert!(!with(HEADER_BYTES + 15, 1), "a length past the end");
        assert!(with(HEADER_BYTES, b'?'));
    }

    #[test]
    fn a_program_may_read_only_earlier_results() {
        let accepted = |op, inputs: &[u16]| {
            let mut program = Program::from(&plain());
            program.instructions[2] = Instruction::new(op, inputs);
            let mut sections = Sections::default();
            sections.add(&Programs(vec![program])).unwrap();
            Archive::with_sections(&Render::default(), &sections).is_ok()
        };
        assert!(accepted(Op::Channel(3), &[1]));
        assert!(!accepted(Op::Channel(3), &[2]));
        assert!(!accepted(Op::Channel(4), &[1]));
        assert!(!accepted(Op::Mix, &[0, 1]));
    }

    #[test]
    fn a_float_texture_must_be_whole_and_finite() {
        let accepted = |halves: Vec<u16>| {
            let texture = FloatTexture { texture: 0, width: 2, height: 1, halves };
            let mut sections = Sections::default();
            sections.add(&FloatTextures(vec![texture])).unwrap();
            Archive::with_sections(&Render::default(), &sections).is_ok()
        };
        assert!(accepted(vec![0x3c00; 12]));
        assert!(!accepted(vec![0x3c00; 8]));
        assert!(!accepted(vec![0x7c00; 12]));
    }
}
