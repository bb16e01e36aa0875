//! Builds the pieces of the bodies that have several.

use glam::Vec3;
use schemas::sections::Piece;
use schemas::world::Shape;

use super::AssetBuilder;
use crate::encoders;
use crate::level::{Compound, Selection, Triangles};
use crate::progress::Cancelled;

impl AssetBuilder<'_> {
    pub fn compounds(&self, compounds: &[Compound]) -> Result<Vec<(u32, Vec<Piece>)>, Cancelled> {
        let sources = compounds.iter().flat_map(|compound| &compound.pieces);
        let geometries = Vec::from_iter(sources.filter_map(|piece| Some(piece.cut?.0)));
        if compounds.is_empty() {
            return Ok(Vec::new());
        }
        let key = |geometry: &usize| {
            self.key("pieces", &Selection { geometry: *geometry, triangles: Triangles::All })
                .finish()
        };
        let (cuts, chosen) = self.build_distinct(
            ("Cutting bodies into pieces", Some(encoders::PIECES)),
            &geometries,
            key,
            |at, key| {
                self.cache.get_or_build(encoders::PIECES, key, || {
                    encoders::pieces::build(&self.facts.geometry(*at))
                })
            },
        )?;

        let mut chosen = chosen.into_iter().map(|at| &cuts[at]);
        let mut built = Vec::new();
        for Compound { body, pieces: sources } in compounds {
            let mut pieces = Vec::new();
            for source in sources {
                let cut = source.cut.and_then(|(_, scale)| Some((chosen.next()?, scale)));
                let Some((hulls, scale)) = cut.filter(|(hulls, _)| !hulls.is_empty()) else {
                    pieces.push(source.whole.clone());
                    continue;
                };
                for hull in hulls {
                    let points =
                        hull.iter().map(|point| (Vec3::from(*point) * scale).into()).collect();
                    pieces.push(Piece {
                        shape: Shape::ConvexHull { points },
                        ..source.whole.clone()
                    });
                }
            }
            built.push((*body, pieces));
        }
        Ok(built)
    }
}
