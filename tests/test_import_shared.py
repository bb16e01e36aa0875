"""Other people's models, where a checkout has them: each imports, and bakes with every triangle."""

import json
import struct
from concurrent.futures import ThreadPoolExecutor

import gltf
import programs

MODELS = sorted(each for each in programs.SHARED.rglob("*.gl*") if each.suffix in (".glb", ".gltf"))


def triangles_in(model):
    data = model.read_bytes()
    if model.suffix == ".glb":
        data = data[20 : 20 + struct.unpack_from("<I", data, 12)[0]]
    root = json.loads(data)

    def of_primitive(primitive):
        count = root["accessors"][primitive.get("indices", primitive["attributes"]["POSITION"])]
        return {4: count["count"] // 3, 5: count["count"] - 2, 6: count["count"] - 2}.get(
            primitive.get("mode", 4), 0
        )

    def of_node(index):
        node = root["nodes"][index]
        primitives = root["meshes"][node["mesh"]]["primitives"] if "mesh" in node else []
        return sum(map(of_primitive, primitives)) + sum(map(of_node, node.get("children", [])))

    return sum(map(of_node, root["scenes"][root.get("scene", 0)]["nodes"]))


if MODELS:

    def test_every_model_bakes_strictly_with_all_its_triangles(tmp_path):
        project = gltf.new_project(tmp_path / "project")
        with ThreadPoolExecutor(2) as pool:
            prefabs = list(pool.map(lambda model: gltf.imported(model, project), MODELS))
        meant = {model: triangles_in(model) for model in MODELS}
        found = [len(gltf.open_mesh(prefab).polygons) for prefab in prefabs]
        assert dict(zip(MODELS, found, strict=True)) == meant
        baked = gltf.bake_level(project, prefabs, spacing=15)
        assert programs.inspect(baked)["triangles"] == sum(meant.values())
