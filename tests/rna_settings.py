"""What the tests that change each of Blender's settings share."""

CRASHES_BLENDER = {"point_cache.use_disk_cache"}


def read(holder, rna):
    value = getattr(holder, rna.identifier)
    return tuple(value) if getattr(rna, "is_array", False) else value
