"""The game's own art, and the scripts that make it."""

# Outside Blender's own program, mathutils and bmesh exist only once this is imported.
import bpy  # noqa: F401
