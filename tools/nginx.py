"""Runs Debian's nginx on loopback as a shared cache, for tests and benchmarks."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_CONFIGURATION = """
daemon off;
master_process off;
pid {folder}/pid;
error_log {folder}/errors;
events {{}}
http {{
    access_log {folder}/requests;
    client_body_temp_path {folder}/partial;
    proxy_temp_path {folder}/unused;
    fastcgi_temp_path {folder}/unused;
    uwsgi_temp_path {folder}/unused;
    scgi_temp_path {folder}/unused;
    server {{
        listen 127.0.0.1:{port};
        client_max_body_size 0;
        location /hulken/ {{ alias {folder}/store/; dav_methods PUT; }}
        location /read-only/ {{ alias {folder}/store/; }}
        location /guarded/ {{
            alias {folder}/store/;
            dav_methods PUT;
            limit_except GET {{ auth_basic team; auth_basic_user_file {folder}/users; }}
        }}
        location /private/ {{
            alias {folder}/store/;
            dav_methods PUT;
            auth_basic team;
            auth_basic_user_file {folder}/users;
        }}
    }}
}}
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Gives its address. The entries go to `store` in that folder."""
    port = free_port()
    (folder / "store").mkdir(parents=True)
    (folder / "users").write_text("ci:{PLAIN}secret\n")
    (folder / "conf").write_text(_CONFIGURATION.format(folder=folder, port=port))
    command = ["/usr/sbin/nginx", "-c", str(folder / "conf"), "-e", str(folder / "errors")]
    with subprocess.Popen(command) as process:
        try:
            while not (folder / "pid").exists():
                if process.poll() is not None:
                    raise RuntimeError((folder / "errors").read_text())
                time.sleep(0.01)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
