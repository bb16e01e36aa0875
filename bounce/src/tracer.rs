//! Traces rays in batches, and remembers what they met.
//!
//! Any edit changes the light nearly everywhere, but it changes what few rays meet. So only that
//! is remembered. A ray is traced again if it passes something that was added, moved or removed,
//! and all that follows from the rays is worked out as in a cold bake.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use arrayvec::ArrayVec;
use foldhash::{HashMap, HashSet};
use schemas::Bounds;

use crate::bvh::Bvh;
use crate::scene::{Hit, Passage, Ray, Scene};

pub const BATCH: usize = 32;
pub type Batch<T> = ArrayVec<T, BATCH>;

/// What one bake's rays met, for the next bake of that level.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Default)]
pub struct Memory {
    obstacles: Vec<(u64, Bounds)>,
    /// One for each thread.
    tapes: Vec<Tape>,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Default)]
struct Tape {
    /// Each batch's hash, and the start of its results.
    batches: Vec<(u64, u32)>,
    words: Vec<u32>,
}

/// How the results of one kind of ray are found and stored.
struct Query {
    /// How many bits a result takes.
    bits: usize,
    trace: fn(&Scene<'_>, &Ray) -> u32,
    /// How far along its ray a result may depend on what is there.
    depth: fn(u32, &Ray) -> f32,
}

const HITS: Query = Query {
    bits: 32,
    trace: |scene, ray| scene.hit(ray).0,
    depth: |hit, ray| Hit(hit).distance().map_or(ray.reach, |distance| distance * 1.001),
};
const PASSAGES: Query =
    Query { bits: 4, trace: |scene, ray| scene.passage(ray).0, depth: |_, ray| ray.reach };

pub struct Tracer<'a> {
    pub scene: &'a Scene<'a>,
    remembered: HashMap<u64, &'a [u32]>,
    edits: Bvh<Bounds>,
    /// `None` if nothing is to be remembered.
    tapes: Option<Vec<Mutex<Tape>>>,
    /// How many rays were asked for.
    asked: AtomicU64,
    /// How many of those the memory could not answer.
    traced: AtomicU64,
}

impl<'a> Tracer<'a> {
    /// With no memory, it makes no new one.
    pub fn new(scene: &'a Scene<'a>, memory: Option<&'a Memory>) -> Self {
        let mut remembered = HashMap::default();
        let mut edits = Vec::new();
        if let Some(memory) = memory.filter(|memory| !memory.tapes.is_empty()) {
            for Tape { batches, words } in &memory.tapes {
                let results = |start: u32| words.get(start as usize..).unwrap_or_default();
                remembered.extend(batches.iter().map(|(hash, start)| (*hash, results(*start))));
            }
            for (these, those) in
                [(&memory.obstacles, &scene.obstacles), (&scene.obstacles, &memory.obstacles)]
            {
                let known: HashSet<u64> = those.iter().map(|(hash, _)| *hash).collect();
                let edited = these.iter().filter(|(hash, _)| !known.contains(hash));
                edits.extend(edited.map(|(_, bounds)| (*bounds, *bounds)));
            }
        }
        let tapes = || (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
        Self {
            scene,
            remembered,
            edits: Bvh::new(edits),
            tapes: memory.map(|_| tapes()),
            asked: AtomicU64::new(0),
            traced: AtomicU64::new(0),
        }
    }

    pub fn hits(&self, rays: &[Ray]) -> Batch<Hit> {
        self.answer(rays, &HITS).into_iter().map(Hit).collect()
    }

    pub fn passages(&self, rays: &[Ray]) -> Batch<Passage> {
        self.answer(rays, &PASSAGES).into_iter().map(Passage).collect()
    }

    #[inline]
    fn answer(&self, rays: &[Ray], query: &Query) -> Batch<u32> {
        let trace = |ray| (query.trace)(self.scene, ray);
        self.asked.fetch_add(rays.len() as u64, Relaxed);
        let Some(tapes) = self.tapes.as_ref().filter(|_| !rays.is_empty()) else {
            self.traced.fetch_add(rays.len() as u64, Relaxed);
            return rays.iter().map(trace).collect();
        };
        let hash = rays.iter().fold(query.bits as u64, |hash, ray| ray.hash(hash));
        let per_word = 32 / query.bits;
        let words = self.remembered.get(&hash).copied().unwrap_or_default();
        let mut traced = 0;
        let result = |(at, ray): (usize, _)| {
            let unpack =
                |word| word >> (at % per_word * query.bits) & u32::MAX >> (32 - query.bits);
            let old = words.get(at / per_word).copied().map(unpack);
            old.filter(|old| !self.passes_an_edit(ray, (query.depth)(*old, ray))).unwrap_or_else(
                || {
                    traced += 1;
                    trace(ray)
                },
            )
        };
        let results: Batch<u32> = rays.iter().enumerate().map(result).collect();
        self.traced.fetch_add(traced, Relaxed);

        let tape = &tapes[rayon::current_thread_index().unwrap_or(0) % tapes.len()];
        let Tape { batches, words } = &mut *tape.lock().expect("writing a tape does not panic");
        batches.push((hash, words.len() as u32));
        let pack = |results: &[u32]| -> u32 {
            results.iter().enumerate().map(|(at, result)| result << (at * query.bits)).sum()
        };
        words.extend(results.chunks(per_word).map(pack));
        results
    }

    #[inline]
    fn passes_an_edit(&self, ray: &Ray, depth: f32) -> bool {
        let mut reach = depth;
        self.edits.along(ray.origin, ray.direction, &mut reach, |bounds, reach| {
            if bounds.ray_entry(ray.origin, Bounds::ray_inverse(ray.direction), depth).is_some() {
                *reach = -1.0;
            }
        });
        reach < 0.0
    }

    pub fn rays_asked(&self) -> u64 {
        self.asked.load(Relaxed)
    }

    pub fn rays_traced(&self) -> u64 {
        self.traced.load(Relaxed)
    }

    pub fn into_memory(self) -> Option<Memory> {
        let tapes = self.tapes?.into_iter().filter_map(|tape| tape.into_inner().ok()).collect();
        Some(Memory { obstacles: self.scene.obstacles.clone(), tapes })
    }
}
