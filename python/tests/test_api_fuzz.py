"""Schemathesis against the real server, started by the package's own command."""

import json
import os
import subprocess
import sys
from pathlib import Path

import requests

# These routes take addresses and paths. Every one that is generated is replaced, so that the server reaches for nothing
# but its own folder and itself.
HOOKS = """
import os
import schemathesis

def confine(value):
    if isinstance(value, list):
        return [confine(item) for item in value]
    if not isinstance(value, dict):
        return value
    own = {"source": "data/orders.csv", "url": os.environ["OWN_URL"] + "/api/none"}
    # With a language model that can't be reached, 503 would be the right answer.
    own |= {"quarantine": {"to": "out/fuzz.csv"}, "enabled": False}
    kept = {key: own.get(key, confine(item)) for key, item in value.items()}
    if isinstance(kept.get("publish"), dict):
        kept["publish"] = {"to": "out/fuzz.parquet"}
    return kept

@schemathesis.hook
def before_call(context, case, kwargs):
    if isinstance(case.body, dict | list):
        case.body = confine(case.body)
"""


def test_no_request_is_a_server_error():
    with open("server.log", "w") as log:
        command = ["assay", "serve", "examples/shop", "--listen", "127.0.0.1:0"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
    try:
        url, link = next(line for line in server.stdout if "/setup#" in line).strip().split("/setup#")
        admin = requests.Session()
        admin.headers["X-Assay-Request"] = "1"
        admin.post(f"{url}/api/v1/auth/setup", json={"token": link, "name": "admin", "password": "a long password"})
        job = admin.post(f"{url}/api/v1/tables/orders/runs", json={}).json()
        while job["state"] in ("queued", "running"):
            job = admin.get(f"{url}/api/v1/jobs/{job['id']}").json()

        # Real names, so that requests get past "not found".
        known = {"table": "orders", "rule": "has_lines", "name": "has_lines", "run": job["run_id"], "user": "service"}
        settings = "".join(f'"path.{name}" = {json.dumps(value)}\n' for name, value in known.items())
        Path("schemathesis.toml").write_text(f"[parameters]\n{settings}")
        Path("hooks.py").write_text(HOOKS)
        options = {
            "--header": f"Cookie: assay_session={admin.cookies['assay_session']}",
            "--checks": "not_a_server_error,response_schema_conformance,content_type_conformance",
            "--exclude-operation-id": "post_auth_sign_out",
            "--phases": os.environ.get("ASSAY_FUZZ_PHASES", "fuzzing"),
            "--max-examples": os.environ.get("ASSAY_FUZZ_EXAMPLES", "10"),
            "--seed": "1",
            "--request-timeout": "120",
            "--suppress-health-check": "all",
        }
        command = [Path(sys.executable).with_name("st"), "run", f"{url}/api/openapi.json", "-H", "X-Assay-Request: 1"]
        command += [word for option in options.items() for word in option]
        environment = {**os.environ, "SCHEMATHESIS_HOOKS": "hooks", "OWN_URL": url}
        assert subprocess.run(command, env=environment).returncode == 0
        # Were the session lost on the way, every answer would have been a harmless 401.
        assert admin.get(f"{url}/api/v1/users").ok
    finally:
        server.terminate()
        server.wait()
