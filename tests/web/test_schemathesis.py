import subprocess
import sys

from support.waiting import wait_for


def test_generated_requests_cause_no_server_error(http, worker, send, tmp_path):
    send(http, "phone", 20, 42, 1000)
    wait_for(lambda: http.get("/api/positions").json())
    options = {
        "--checks": "not_a_server_error,response_schema_conformance",
        "--exclude-path": "/api/stream",  # it never ends
        "--phases": "fuzzing",
        "--max-examples": "15",
        "--seed": "1",
        "--suppress-health-check": "all",
        "--request-timeout": "90",
    }
    command = [sys.executable, "-m", "schemathesis.cli", "run", str(http.base_url.join("/openapi.json"))]
    command += [f"{name}={value}" for name, value in options.items()]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "passed" in result.stdout
