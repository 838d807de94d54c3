"""A real sccache with a cache and a socket of its own, and a cluster for it on loopback."""

import contextlib
import json
import os
import secrets
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from devtools import sccache
from support.tools import run


def sccache_program(release=sccache.NEWEST):
    return sccache.find(release) or pytest.skip(f"sccache {release} is not installed")


@dataclass
class Cache:
    program: Path
    env: dict

    def ask(self, *options):
        result = run(self.program, *options, env=self.env)
        assert result.status == 0, result.err
        return result.out

    def take_stats(self):
        """What has happened since the last call."""
        stats = json.loads(self.ask("--show-stats", "--stats-format=json"))["stats"]
        self.ask("--zero-stats")
        return stats


def device_steps(counts):
    """The runs of cicc and ptxas among the hits or the misses."""
    return sum(counts["counts"].get(kind, 0) for kind in ("PTX", "CUBIN"))


@contextlib.contextmanager
def cache(release=sccache.NEWEST, config="", starts_server=True):
    # The path of a socket must be short, which pytest's folders are not.
    with tempfile.TemporaryDirectory(prefix="sccache") as folder:
        Path(folder, "config").write_text(config)
        own = Cache(
            sccache_program(release),
            {
                "SCCACHE_SERVER_UDS": f"{folder}/socket",
                "SCCACHE_CONF": f"{folder}/config",
                "SCCACHE_CACHED_CONF": f"{folder}/cached-config",
                "SCCACHE_DIR": f"{folder}/cache",
            },
        )
        if starts_server:
            own.ask("--start-server")
        try:
            yield own
        finally:
            own.ask("--stop-server")


def _free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return "{}:{}".format(*probe.getsockname())


@contextlib.contextmanager
def _daemon(program, role, folder, config):
    path = folder / f"{role}.toml"
    path.write_text(config)
    env = {"PATH": os.defpath, "SCCACHE_NO_DAEMON": "1", "SCCACHE_LOG": "info"}
    with (folder / f"{role}.log").open("w") as log:
        process = subprocess.Popen(
            [program, role, "--config", path], env=env, stdout=log, stderr=log
        )
    try:
        yield
    finally:
        process.terminate()
        process.wait()


def _wait_for(what, is_ready, folder):
    for _ in range(300):
        if is_ready():
            return
        time.sleep(0.1)
    pytest.fail(f"{what} did not start:\n" + "".join(map(Path.read_text, folder.glob("*.log"))))


def _listens(address):
    host, port = address.split(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


@contextlib.contextmanager
def cluster(folder):
    """A cache whose misses go to a scheduler and one server, with the settings of the guide."""
    sandbox = sccache.find_sandbox() or pytest.skip("bubblewrap is not installed")
    if os.geteuid() != 0:
        pytest.skip("the server of sccache-dist needs root")
    folder.mkdir()
    dist = sccache_program().with_name("sccache-dist")
    scheduler, server, token = _free_address(), _free_address(), secrets.token_hex(16)
    key = run(dist, "auth", "generate-jwt-hs256-key").ok().out.strip()
    sign = ("auth", "generate-jwt-hs256-server-token", f"--secret-key={key}", "--server", server)
    scheduler_config = f"""
        public_addr = "{scheduler}"
        client_auth = {{ type = "token", token = "{token}" }}
        server_auth = {{ type = "jwt_hs256", secret_key = "{key}" }}
    """
    server_config = f"""
        public_addr = "{server}"
        scheduler_url = "http://{scheduler}"
        cache_dir = "{folder}/toolchains"
        builder = {{ type = "overlay", build_dir = "{folder}/jobs", bwrap_path = "{sandbox}" }}
        scheduler_auth = {{ type = "jwt_token", token = "{run(dist, *sign).ok().out.strip()}" }}
    """
    client_config = f"""
        [dist]
        scheduler_url = "http://{scheduler}"
        cache_dir = "{folder}/client"
        auth = {{ type = "token", token = "{token}" }}
    """
    with contextlib.ExitStack() as stack:
        stack.enter_context(_daemon(dist, "scheduler", folder, scheduler_config))
        _wait_for("the scheduler", lambda: _listens(scheduler), folder)
        stack.enter_context(_daemon(dist, "server", folder, server_config))
        client = stack.enter_context(cache(config=client_config))
        _wait_for("the server", lambda: '"num_servers":1' in client.ask("--dist-status"), folder)
        yield client
