//! Turns a glTF model into a prefab.
