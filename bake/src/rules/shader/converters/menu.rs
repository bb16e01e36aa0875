//! The Menu Switch node, whose menu Blender resolves before EEVEE sees the tree.

use super::{Reader, Reducer, Site};
use crate::facts::{Socket, Value};
use crate::rules::shader::MAX_DEPTH;

impl<'a> Reducer<'a, '_> {
    /// The input that a Menu Switch passes on, if its menu is a constant that names one.
    pub(in crate::rules::shader) fn chosen_input(&self, site: Site<'a>) -> Option<&'a Socket> {
        let (menu, items) = site.node.inputs.split_first()?;
        let chosen = self.menu_item(site, menu)?;
        items.iter().find(|item| item.name == chosen)
    }

    /// Follows a menu back through reroutes and group inputs, to the item that is set there.
    fn menu_item(&self, mut site: Site<'a>, mut socket: &'a Socket) -> Option<&'a str> {
        for _ in 0..MAX_DEPTH {
            let Some([index, output]) = socket.link else {
                return if let Value::Text(item) = &socket.value { Some(item) } else { None };
            };
            let node = &site.tree.nodes[index];
            socket = match node.kind.as_str() {
                "NodeReroute" => node.inputs.first()?,
                "NodeGroupInput" => {
                    site = self.uses[site.usage]?;
                    site.node.inputs.iter().find(|each| each.id == node.outputs[output].id)?
                }
                "FunctionNodeInputMenu" => {
                    return Some(
                        Reader::new(self.judge.facts, "node", node.settings).text("value"),
                    );
                }
                _ => return None,
            };
        }
        None
    }
}
