"""All that the bake asks of Blender. It holds no rule: Python reports, and Rust judges.

The add-on imports this package, and the `bake` command carries a copy of it into a child Blender.
"""
