"""Random scenes, drawn by the game and by EEVEE. docs/random-scenes.md is the guide.

A seed becomes plain data in `make_*`, which `build_*` puts into Blender. `judging` compares the
pictures, `shrinking` cuts a difference down to its cause, and `case_files` keeps it.
"""
