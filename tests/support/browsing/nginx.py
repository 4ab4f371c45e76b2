"""A real nginx on loopback, with the configuration that docs/hosting.md shows."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

from tests.support.browsing.browser import ROOT, free_port, wait_for_port

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextmanager
def behind_nginx(server, folder):
    """What a Tab needs of a Server, with the address under which nginx serves it."""
    [location] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text("utf-8"), re.DOTALL)
    port, path = free_port(), re.search(r"location (\S+)/ ", location)[1]
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid;
        events {{}}
        http {{
            access_log off;
            {" ".join(f"{kind}_temp_path {kind};" for kind in _TEMPORARY)}
            server {{ listen 127.0.0.1:{port}; {location.replace(":8501", f":{server.port}")} }}
        }}""")
    process = subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        assert wait_for_port(port, process), "nginx did not start"
        yield SimpleNamespace(url=f"http://localhost:{port}{path}", log=f"See {server.folder}/server.log")
    finally:
        process.terminate()
        process.wait()
