"""A team's cache, on a real nginx and on servers that misbehave."""

import http.server
import json
import shutil
import threading
from contextlib import contextmanager

import bpy
import numpy as np
import programs
import pytest
import scenes

from tools.nginx import free_port, serving


@pytest.fixture
def nginx(tmp_path):
    """Its address, and the folder of its entries."""
    with serving(tmp_path / "nginx") as url:
        yield url, tmp_path / "nginx/store"


@pytest.fixture
def project(level):
    """A level with a texture, meshes, routes and bounced light."""
    noise = np.random.default_rng(1).integers(0, 255, (256, 256, 3))
    material = scenes.material()
    scenes.texture(material, scenes.picture("assets/textures/noise.png", noise))
    scenes.square(side=6, material=material)
    scenes.box(at=(2, 0, 0.5))
    scenes.light()
    bpy.context.scene.eevee.use_raytracing = True
    scenes.save()
    return level.parent


def bake(project, url, machine, *arguments, env=None):
    """Bakes as one machine of the team. Returns its result, what it said, and its files' names."""
    (project / "bake.toml").write_text(f'shared_cache = "{url}"\n' if url else "")
    out = project / machine
    done = programs.run(
        "bake", project / "level.blend", "--out", out, "--json", *arguments, env=env
    )
    files = sorted(each.name for each in out.glob("**/*.hb?"))
    return json.loads(done.stdout)["scenes"]["level"], done.stderr, files


def made(result):
    return result["encoded"], "navigation" in result, "light" in result


def test_what_one_machine_encoded_or_traced_no_other_does_again(project, nginx):
    url, store = nginx
    first, said, files = bake(project, f"{url}/hulken", "first")
    # A texture, two meshes and their collision.
    assert made(first) == (5, True, True)
    assert "gave 0 files and took 7" in said
    assert len(list(store.iterdir())) == 7
    second, said, same = bake(project, f"{url}/hulken/", "second")
    assert (made(second), same, len(files)) == ((0, False, False), files, 4)
    assert "gave 7 files and took 0" in said
    assert made(bake(project, f"{url}/hulken", "third", "--force")[0]) == (5, True, True)


def test_a_machine_sends_what_it_encoded_before_the_project_had_a_shared_cache(project, nginx):
    bake(project, None, "first")
    bpy.data.objects["Box"].location.y = 1
    scenes.save()
    assert bake(project, f"{nginx[0]}/hulken", "first")[0]["encoded"] == 0
    assert made(bake(project, f"{nginx[0]}/hulken", "second")[0]) == (0, False, False)


def test_entries_that_are_damaged_or_swapped_are_made_again_and_mended(project, nginx):
    url, store = nginx
    files = bake(project, f"{url}/hulken", "first")[2]
    entries = sorted(store.iterdir())
    whole = [each.read_bytes() for each in entries]
    flipped = bytearray(whole[2])
    flipped[-1] ^= 1
    wrong = [whole[1], whole[0], flipped, whole[3][:40], b"", b"<html>Sign in</html>", whole[6] * 2]
    for entry, content in zip(entries, wrong, strict=True):
        entry.write_bytes(content)
    result, said, same = bake(project, f"{url}/hulken", "second")
    assert (made(result), same) == ((5, True, True), files)
    assert "had 7 files damaged" in said
    assert [each.read_bytes() for each in entries] == whole


def test_a_cache_may_be_read_only_or_want_a_password_which_is_never_shown(project, nginx):
    url, store = nginx
    assert "shared cache" not in bake(project, f"{url}/read-only", "first")[1]
    assert "answered 401" in bake(project, f"{url}/private", "second")[1]
    assert "shared cache" not in bake(project, f"{url}/guarded", "second")[1]
    assert not list(store.iterdir())
    env = {"HULKEN_SHARED_CACHE": url.replace("//", "//ci:secret@") + "/private"}
    said = bake(project, f"{url}/private", "third", env=env)[1]
    assert ("took 7" in said, "secret" in said) == (True, False)
    assert made(bake(project, f"{url}/guarded", "fourth")[0]) == (0, False, False)
    off = {"HULKEN_SHARED_CACHE": ""}
    assert made(bake(project, f"{url}/read-only", "fifth", env=off)[0]) == (5, True, True)


@contextmanager
def misbehaving(answer):
    """A server that calls `answer` with each request, and an event that is set as it ends."""
    ending = threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            answer(self, ending)

        do_PUT = do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            ending.set()
            server.shutdown()


def trickle(request, ending):
    request.send_response(200)
    request.end_headers()
    while not ending.wait(0.1):
        request.wfile.write(b"x")


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (lambda _, ending: ending.wait(), "is too slow"),
        (trickle, "is too slow"),
        (lambda request, _: request.send_error(500), "failed (it answered 500"),
        (lambda request, _: request.wfile.write(b"SSH-2.0\r\n\r\n"), "failed ("),
    ],
)
def test_a_cache_that_never_answers_rightly_is_given_up_on(project, answer, why):
    bpy.context.scene.eevee.use_raytracing = False
    scenes.save()
    with misbehaving(answer) as url:
        _, said, files = bake(project, url, "first")
    assert said.count(f"The shared cache {url} {why}") == 1
    shutil.rmtree(project / "first")
    _, said, same = bake(project, f"http://127.0.0.1:{free_port()}", "first")
    assert ("so this bake went on without it" in said, same) == (True, files)


def test_an_address_that_cannot_work_is_refused_before_anything_is_baked(project):
    (project / "bake.toml").write_text('shared_cache = "cache.example.com"')
    said = programs.run("bake", project / "level.blend", status=2).stderr
    assert '`shared_cache` must be an address such as "http://' in said
